// The samples of two sides' profiles, each laid to a name that means the same code on both.
#pragma once

#include "model/comparison.h"

// The samples of one side that have one stack.
struct attributed_stack {
	enum side side;
	uint32_t node; // the innermost frame that its author can change
	const char *name;
	double share;	  // of its side's weight
	const char *wait; // the frame that it ends in, if it is off the CPU
};

struct attribution {
	const struct profile *profiles[SIDES];
	const char **names[SIDES]; // for each function of the profile; interned
	double samples[SIDES];	   // how many of equal weight would be as precise
	struct attributed_stack *all;
	size_t count;
};

// Both profiles must outlast the result.
struct attribution *attribution_new(struct profile *const profiles[SIDES]);
void attribution_free(struct attribution *attribution);
DEFINE_SCOPED(attribution, attribution_free)

// The name of a stack's innermost frame; NULL for PROFILE_ROOT.
const char *attribution_name(const struct attribution *attribution, enum side side, uint32_t node);
