// Compares two sides, case by case.
#pragma once

#include "job/contender.h"

struct compare_request {
	const struct contender *sides;
	const struct settings *settings;
	bool is_threshold_typed; // then it beats a scenario's
	const char *const *patterns, *const *conditions, *const *overrides, *const *accepted;
	char ***skipped; // as lineup_choose takes it
};

// Fills in a comparison that has its metric and shard.
struct error *compare_job_run(const struct compare_request *request, struct comparison *comparison);
