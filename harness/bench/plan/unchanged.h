// --changed-only: finds the cases whose two sides run and read the same bytes. Each side runs a
// case briefly, while its folder is watched. docs/gate.md has the rules.
#pragma once

#include "bench/plan/match.h"
#include "bench/worker/build_cache.h"

// Adds the `name` of each such struct match to the set. Whatever goes wrong with a case, it is left
// to be measured; the only error is an interruption.
struct error *unchanged_find(const struct comparison_side sides[SIDES], struct build_cache *builds,
			     const GArray *matches, GHashTable *unchanged);
