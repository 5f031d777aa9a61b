// Whether taking turns changes what a program does. These judge figures, and measure nothing.
#pragma once

#include "model/comparison.h"

// One pair's figures over the horizon.
struct horizon_times {
	double ns_per_op[SIDES];
	double asleep[SIDES]; // the share of that time; NAN where it cannot be told
	double sleeps[SIDES]; // how many there were; the same
};

enum turn_finding {
	TURNS_AGREE,
	TURNS_IN_DOUBT, // time another pair alone, and ask again
	TURNS_DIFFER,
};

// Sets pairs that ran alone against one that took turns. `noise` is the standard deviation that the
// machine and luck give the ratio of a pair that ran alone.
enum turn_finding turn_check_against_alone(struct horizon_times in_turns,
					   const struct horizon_times *alone, size_t count,
					   double noise, double threshold);

// A round straight after another, and one after both sides were stopped for a while.
struct gap_rounds {
	double usual_ns[SIDES], after_gap_ns[SIDES];
};

// The work that a gap causes, as a share of the gap: how much more of it HEAD does than BASE.
// A side waits about as long as it runs, so that is also the error which turns put in a change.
// It is 0 unless it is certain, and large enough to matter to that change. False if it is in doubt.
bool turn_check_clock_bias(const struct gap_rounds *rounds, size_t count, double gap_ns,
			   double change, double threshold, double *found);
