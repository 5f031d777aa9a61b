// Turns what the gate found into a case's row.
#pragma once

#include "bench/explain/culprit_search.h"
#include "bench/rounds/gate_case.h"

// Whether every metric has an interval.
bool figures_are_there(const struct gate_case *one);

// Gives the change its sides' figures, and each metric's verdict. The case must be open.
void figures_describe(const struct gate_case *one, enum metric first, struct case_change *change);

struct timed_change figures_of_time(const struct gate_case *one);

// Of one iteration; NAN if no pair has covered the horizon.
double figures_untimed_ns(const struct gate_case *one, enum side side);
