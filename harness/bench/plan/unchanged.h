// --changed-only: finds the cases whose two sides run and read the same bytes. BASE runs a case
// over its horizon while it is traced. If it meets nothing that differs, HEAD would do just the
// same.
#pragma once

#include "bench/plan/match.h"
#include "bench/timing/horizon_plan.h"
#include "bench/worker/build_cache.h"

struct unchanged_request {
	const struct comparison_side *sides; // which have been built
	const struct settings *settings;
	bool is_horizon_typed;
};

// Adds the `name` of each such struct match to the set. Whatever goes wrong with a case, it is left
// to be measured.
struct error *unchanged_find(struct unchanged_request request, struct build_cache *builds,
			     const GArray *matches, GHashTable *unchanged);
