// What a comparison is asked.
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
	// Of the sides that are checkouts; or NULL, to keep no journal. See plan/fingerprint.h.
	const char *fingerprint;
	const char *const *outputs; // the files that the reports go to
};
