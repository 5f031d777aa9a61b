// Which functions a change in time or allocations lies in.
#pragma once

#include "model/comparison.h"

// What a stack of one side costs in an iteration, at a line of a culprit.
struct line_cost {
	const char *function;
	enum side side;
	const char *file; // or NULL
	uint32_t line;
	double cost;
};

// Adds to `culprits` from `profiles`, which are weighed by that metric, leaving out what sampling
// noise could explain. `line_costs` gets their struct line_cost.
void culprits_rank(struct case_change *change, enum metric metric, GArray *line_costs);
