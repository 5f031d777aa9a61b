// The change in a metric that is counted, not timed.
#pragma once

#include "model/comparison.h"

// A count is taken twice, to see that it is exact, and more often if it is not.
bool count_wants_more(const struct repeats *repeats);

// Sets the change's size and verdict from its sides' counts, jointly over `cases`.
void count_change_judge(enum metric metric, size_t cases, struct case_change *change);

// Adds to the reason each plain change in allocations, bytes or memory that is not in that set.
void count_change_note_others(unsigned compared, struct case_change *change);
