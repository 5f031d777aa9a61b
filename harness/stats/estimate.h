// Estimates from figures that were not measured in pairs. Bounds are NAN with too few figures.
#pragma once

#include "model/measurement.h"

// The mean of some positive figures, a fresh process each.
struct interval estimate_level(const double *figures, size_t count);

// The change between two runs that did not take turns, jointly over `cases`. Whatever moved one
// process against another may have moved a whole run, so that spread does not average out.
struct interval estimate_unpaired_change(const double *base, size_t base_count, const double *head,
					 size_t head_count, size_t cases);
