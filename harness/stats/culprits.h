// Which functions a change in time or allocations lies in.
#pragma once

#include "stats/blame.h"

// What a stack of one side costs in an iteration, at a line of a culprit.
struct line_cost {
	const char *function;
	enum side side;
	const char *file; // or NULL
	uint32_t line;
	double cost;
	const char *own_name; // as its side's profile has it
	const char *callee;   // or NULL
};

// Adds to `culprits` from `profiles`, which are weighed by that metric, leaving out what sampling
// noise could explain. `line_costs` gets their struct line_cost.
void culprits_rank(struct case_change *change, enum metric metric, const struct code_facts *facts,
		   GArray *line_costs);
