// The metrics that are counted, not timed.
#pragma once

#include "bench/worker/launch.h"
#include "model/comparison.h"

// How many iterations to count. It is a power of ten, so that two runs nearly always agree on it,
// and a cost that is spread over iterations is spread alike.
uint64_t counted_iterations(const struct launch *launch, enum metric metric, double ns_per_op);

// Counts once, into the measurement. It is an error if the case cannot supply the metric.
struct error *counted_take(const struct launch *launch, enum metric metric, uint64_t iterations,
			   struct measurement *measurement);

// "exact", "pmu" or "callgrind"; or "solo" for memory.
const char *counted_method(enum metric metric, const struct measurement *measurement);

// A skip, if the program is a framework's own runner.
struct error *counted_check(const struct program *program, enum metric metric);
