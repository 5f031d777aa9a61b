// Samples where a loop allocates, in a worker of its own.
#pragma once

#include "bench/worker/launch.h"
#include "model/measurement.h"

struct allocation_goal {
	uint64_t iterations; // a managed worker gets more, if these would give too few samples
	// For native code. A loop with no more allocations than this has them all taken.
	uint64_t samples;
};

// Records into the folder, and fills in the measurement's `sampling`. It goes by the measurement's
// time and bytes for an iteration, where those are known.
struct error *allocation_profile_take(const struct launch *launch, struct allocation_goal goal,
				      const char *folder, struct measurement *measurement,
				      struct profile **profile);
