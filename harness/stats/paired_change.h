// The change in the mean cost over the horizon, from pairs of fresh processes.
#pragma once

#include "stats/layouts.h"

#define FEWEST_PAIRS 3 // for an interval

struct paired_change {
	struct interval change; // 0.021 is 2.1% more; its bounds are NAN with too few pairs
	double costs[SIDES];	// the means that give that change
	double start_change;	// over the first block, if that is clearly another; or NAN
	enum pair_kind wants;	// the kind that would narrow it most for its time
	struct layout_spread layouts;
	bool is_held_by_layouts; // only more of those would narrow it
};

// From the pairs of one kind; short pairs narrow the interval of long ones. Its bounds miss with a
// chance of `error`.
struct paired_change paired_change_of(struct pair_list pairs, enum pair_kind kind, double error);
