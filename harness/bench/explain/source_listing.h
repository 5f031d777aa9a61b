// The lines around a culprit's samples in one file, with the two sides set against each other.
#pragma once

#include "bench/explain/source_diff.h"

// `costs` are struct line_cost, of one function and one file, which must not be empty. Appends
// struct paired_line to `listing`. `line`, of HEAD, is shown even if it has no sample.
void source_listing_add(GArray *listing, const struct source_diff *diff, const GArray *costs,
			uint32_t line);
