// Explains a change in allocations or bytes: samples where each side allocates.
#pragma once

#include "bench/timing/pair_plan.h"

// Adds to the change's culprits, and keeps both sides' stacks as culprit_search_run does. The
// iterations are those that were counted. The change must have no profiles yet.
struct error *allocation_search_run(const struct pair_plan *plan, enum metric metric,
				    uint64_t iterations, const char *artifact_base,
				    struct case_change *change);
