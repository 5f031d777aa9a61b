// The verdict on two measurements that were not taken in turns.
#pragma once

#include "model/comparison.h"

// The change has both its sides, and its threshold. `cases` is the size of the matrix.
void stored_comparison_run(const struct comparison *comparison, unsigned metrics, size_t cases,
			   struct case_change *change);
