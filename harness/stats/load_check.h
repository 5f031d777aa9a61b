// Whether a verdict would have been the same on an idle machine.
#pragma once

#include "model/comparison.h"

struct load_evidence {
	double crowded;	      // other programs' share of the machine; NAN if unknown
	double kept_waiting;  // the share of its time that a side's loop waited for a CPU
	bool includes_others; // that waiting could not be left out of the times
	double demand[SIDES]; // how many CPUs each side used or waited for
	double cpu_change;    // in CPU time, which waiting does not affect
	double clock_bias;    // see turn_check_clock_bias
	bool sleeps[SIDES];   // whether it sleeps, in a program that turns would have changed
};

// Whether one side wants clearly more CPUs at once than the other.
bool load_check_demands_differ(double base, double head);

// So that it holds the change on an idle machine, for a program that goes by the clock.
struct interval load_check_widen(const struct load_evidence *load, struct interval change);

bool load_check_passes(const struct load_evidence *load, struct interval change, double threshold);
