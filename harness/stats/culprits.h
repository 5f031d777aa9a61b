// Which functions a change in time lies in.
#pragma once

#include "model/comparison.h"

// Fills in `culprits` from `profiles` and `sampled_ns_per_op`, leaving out what sampling noise
// could explain.
void culprits_rank(struct case_change *change);
