// Compares what a case's two sides count. `change` is the case's own, or a view of it.
#pragma once

#include "bench/compare/comparer.h"

// For instructions, allocations or bytes.
struct error *count_comparison_run(struct case_comparison *compared, enum metric metric,
				   struct case_change *change);
struct error *count_comparison_memory(struct case_comparison *compared, struct case_change *change);

// After another metric: counts allocations once, if they have not been, and that is cheap.
struct error *count_comparison_add_allocations(struct case_comparison *compared);
