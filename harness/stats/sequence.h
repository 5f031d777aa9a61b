// The interval of a change, from fresh pairs that arrive one at a time. It holds with 95%
// confidence jointly over every look and over all the cases of a matrix.
#pragma once

#include "model/comparison.h"

// The pairs at the first look. Choose before seeing any figure, and keep to it.
enum first_look {
	FIRST_LOOK_USUAL = 12,
	FIRST_LOOK_SLOW_START = 5, // for pairs that take a second or so to start
};

// Whether the interval may be looked at after this many pairs, before the budget ends.
bool sequence_is_look(enum first_look first, size_t pairs);

// The change (0.021 is 2.1% more) from each pair's log(head / base). Call it at a look, or once
// with `is_last` when the budget ends. Bounds are NAN where there are too few pairs.
struct interval sequence_interval(enum first_look first, const double *log_ratios, size_t pairs,
				  size_t cases, bool is_last);

// Slower, faster, same or inconclusive.
enum verdict sequence_verdict(struct interval change, double threshold);
