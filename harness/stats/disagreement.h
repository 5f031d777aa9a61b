// Whether our times for a case and those of its framework's own runner are grossly apart.
#pragma once

#include "model/comparison.h"

// The lowest bit of each pair says that the framework's figure is the lower.
enum disagreement {
	DISAGREES_ON_BASE = 3 << 0,
	DISAGREES_ON_HEAD = 3 << 2,
	DISAGREES_ON_CHANGE = 3 << 4,
};

// A set of those bits, so that the `&` of several runs has what they all showed. A time that is NAN
// disagrees with nothing. `load` is other programs' share of the machine, or NAN.
unsigned disagreement_of(const double ours[SIDES], const double theirs[SIDES], double load);

// The framework's time, less what other programs may have added to it during the untimed work of an
// iteration. The kernel tends to switch tasks as the clock is read, which can put all that waiting
// on the timed side.
double disagreement_less_waiting(double ours, double theirs, double untimed, double load);
