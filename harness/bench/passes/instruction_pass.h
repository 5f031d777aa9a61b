// Counts the loop's user-space instructions, in a worker of its own.
#pragma once

#include "bench/worker/launch.h"
#include "model/measurement.h"

// Sets instructions_per_op and instructions_source over exactly that many iterations, with the PMU
// or else with Callgrind. It is an error if the case cannot be counted either way.
struct error *instruction_pass(const struct launch *launch, uint64_t iterations,
			       struct measurement *measurement);
