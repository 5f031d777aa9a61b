// Builds, runs and judges both sides of one case.
#pragma once

#include "bench/compare/comparer.h"

// The change has its threshold. A side that cannot be measured is a verdict; the errors are a
// mistake in a scenario file and Ctrl-C.
struct error *case_comparison_run(const struct comparer *comparer, const struct match *match,
				  struct case_change *change);

// Runs a case that BASE lacks once, and notes a failure in its measurement. A broken case that was
// let in would fail every later comparison, even that of its repair.
struct error *case_comparison_try_added(const struct comparer *comparer, const struct match *match,
					struct case_change *change);
