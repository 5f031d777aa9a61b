// Counts allocations, in a worker of its own.
#pragma once

#include "bench/worker/launch.h"
#include "model/measurement.h"

#define ALLOCATION_WARM_UP 1000 // iterations, at most

// Sets allocations_per_op and bytes_per_op over exactly that many iterations, after a warm-up that
// depends on that number alone. A program that bypasses the counter leaves them NAN, and `why_not`
// then gets an interned sentence. A managed worker is warmed until it is steady, and gives
// at most its bytes.
struct error *allocation_pass(const struct launch *launch, uint64_t iterations,
			      struct measurement *measurement, const char **why_not);
