// Builds, runs and judges both sides of one case.
#pragma once

#include "bench/compare/match.h"
#include "bench/matrix/countdown.h"
#include "bench/worker/build_cache.h"

struct comparer {
	const struct comparison_side *sides;
	const struct settings *settings;
	struct build_cache *builds;
	enum metric metric; // the first
	unsigned metrics;
	bool is_horizon_typed, is_schedule_typed;
	bool has_overrides;	   // then HEAD is not the only one to have edited its scenarios
	size_t cases;		   // in the whole matrix
	const char *artifact_base; // the folder whose .artifacts gets the stacks
	struct countdown countdown;
	double cases_done;
};

// The change has its threshold. A side that cannot be measured is a verdict; the errors are a
// mistake in a scenario file and Ctrl-C.
struct error *case_comparison_run(const struct comparer *comparer, const struct match *match,
				  struct case_change *change);

// Runs a case that BASE lacks once, and notes a failure in its measurement. A broken case that was
// let in would fail every later comparison, even that of its repair.
struct error *case_comparison_try_added(const struct comparer *comparer, const struct match *match,
					struct case_change *change);
