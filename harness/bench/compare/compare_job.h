// Compares two sides, case by case.
#pragma once

#include "bench/compare/side.h"

struct compare_request {
	const struct comparison_side *sides;
	const struct settings *settings;
	bool is_threshold_typed; // then it beats a scenario's
	const char *const *patterns, *const *conditions, *const *overrides, *const *accepted;
	char ***skipped; // as case_selection_choose takes it
};

// Fills in a comparison that has its metric and shard.
struct error *compare_job_run(const struct compare_request *request, struct comparison *comparison);
