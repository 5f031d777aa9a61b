// The order in which a reader wants a comparison's cases.
#pragma once

#include "model/comparison.h"

// What stops the gate first, then by verdict, then the largest change. The caller owns the array,
// which borrows the cases.
GPtrArray *case_order_worst_first(const struct comparison *comparison);

// Whether it passes unaided, and is `same` in every metric. Such cases come last, as they were.
bool case_order_is_unchanged(const struct comparison *comparison, const struct case_change *change);
