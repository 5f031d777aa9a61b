// The samples of two sides' profiles, each laid to a name that means the same code on both.
#pragma once

#include "model/comparison.h"

// The samples of one side that have one stack.
struct attributed_stack {
	enum side side;
	// The frame that it is laid to: at first, the innermost that its author can change.
	// PROFILE_ROOT for a correction, which is no sample.
	uint32_t node;
	const char *name;   // of that frame
	double share;	    // of its side's weight
	const char *label;  // the wait or the type that it ends in, or NULL
	uint32_t end;	    // its last frame
	const char *leaf;   // the name that it had at first
	const char *callee; // the name below `node`, or NULL
};

#define FOR_EACH_STACK(at, stacks)                                                                 \
	for (struct attributed_stack * (at) = (struct attributed_stack *)(stacks)->data,           \
				       *at##_end = (at) ? (at) + (stacks)->len : NULL;             \
	     (at) != at##_end; (at)++)

struct attribution {
	const struct profile *profiles[SIDES];
	const char **names[SIDES]; // for each function of the profile; interned
	double samples[SIDES];	   // how many of equal weight would be as precise
	GArray *stacks;		   // of struct attributed_stack
};

// Both profiles must outlast the result.
struct attribution *attribution_new(struct profile *const profiles[SIDES]);
void attribution_free(struct attribution *attribution);
DEFINE_SCOPED(attribution, attribution_free)

// The name of a stack's innermost frame; NULL for PROFILE_ROOT.
const char *attribution_name(const struct attribution *attribution, enum side side, uint32_t node);
// Lays a stack to the caller of its frame.
void attribution_climb(const struct attribution *attribution, struct attributed_stack *stack);
// A copy of the stacks that are laid to a name.
GArray *attribution_stacks_of(const struct attribution *attribution, const char *name);
