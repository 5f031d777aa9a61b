// The samples of two sides' profiles, each laid to a name that means the same code on both.
#pragma once

#include "model/comparison.h"

// The samples of one side that have one stack.
struct blame {
	enum side side;
	uint32_t node; // the innermost frame outside the kernel, if there is one
	const char *name;
	double share; // of its side's weight
};

struct blames {
	const struct profile *profiles[SIDES];
	const char **names[SIDES]; // for each function of the profile; interned
	double samples[SIDES];	   // how many of equal weight would be as precise
	struct blame *all;
	size_t count;
};

// Both profiles must have some weight, and outlast the result.
struct blames *blames_new(struct profile *const profiles[SIDES]);
void blames_free(struct blames *blames);
DEFINE_SCOPED(blames, blames_free)

// The name of a stack's innermost frame; NULL for PROFILE_ROOT.
const char *blames_name(const struct blames *blames, enum side side, uint32_t node);
