// Compares two sides, case by case.
#pragma once

#include "bench/plan/side.h"

struct compare_request {
	const struct comparison_side *sides;
	const struct settings *settings;
	unsigned metrics; // all that are compared, the comparison's own included
	// What is typed beats what a scenario declares.
	bool is_threshold_typed, is_horizon_typed, is_schedule_typed;
	bool is_changed_only, skips_culprits;
	const char *const *patterns, *const *conditions, *const *overrides, *const *accepted;
	char ***skipped; // as case_selection_choose takes it
};

// Fills in a comparison that has its metric and shard.
struct error *compare_job_run(const struct compare_request *request, struct comparison *comparison);
