// The first runs of a case: whether the sides give one answer, and each runs its own code.
#pragma once

#include "bench/compare/comparer.h"

// Notes the digests, and why the answer was not checked if it could not be.
struct error *answer_check(struct case_comparison *compared, bool *differ);
