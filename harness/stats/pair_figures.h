// What one pair of fresh processes says about a change.
#pragma once

#include "model/comparison.h"

// The time per iteration of one turn of each side.
struct round_times {
	double ns_per_op[SIDES];
};

// Ratios are logarithms of HEAD's time over BASE's. A window is as long as a short pair.
struct pair_figures {
	double whole;
	// The median round of its first window. Rare slow turns do not move it, so it shows the
	// pair's luck far more exactly than a mean would.
	double start;
	double window_variance; // of that figure, between windows; wild ones are left out
	double whole_variance;	// that the ups and downs within this pair leave in `whole`
	double drift;		// how far the machine's speed moved, as a standard deviation
	double bursts; // the larger share of a side's time that was in turns far slower than usual
};

// Of one round or more. With under two windows, the variances and the drift are 0.
struct pair_figures pair_figures_of(const struct round_times *rounds, size_t count,
				    size_t rounds_in_window);
