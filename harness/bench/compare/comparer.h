// What the steps of one case's comparison share.
#pragma once

#include "bench/matrix/countdown.h"
#include "bench/plan/match.h"
#include "bench/timing/case_pair.h"

// From here on, a fresh process is too costly to start for what was not asked for.
#define SLOW_PROCESS_NS 1e9

struct comparer {
	const struct comparison_side *sides;
	const struct settings *settings;
	struct build_cache *builds;
	enum metric metric; // the first
	unsigned metrics;
	bool is_horizon_typed, is_schedule_typed, skips_culprits;
	bool has_overrides;	   // then HEAD is not the only one to have edited its scenarios
	size_t cases;		   // in the whole matrix
	const char *artifact_base; // the folder whose .artifacts gets the stacks
	struct countdown countdown;
	double cases_done;
};

struct case_comparison {
	const struct comparer *comparer;
	const struct match *match;
	struct case_change *change;
	struct case_pair case_pair; // HEAD's scenario, with each side's program
};
