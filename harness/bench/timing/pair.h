// Two workers that take turns: while one runs, the other is stopped.
#pragma once

#include "bench/timing/pair_plan.h"

// Zero it, and set what is wanted.
struct pair {
	// A hang is soon an error, since the sides may not be able to live together.
	bool is_impatient;
	// Once it has finished, its processes stay for the next pair that the caller opens, which
	// must be of the same launch_family.
	bool stays;

	struct pair_plan *plan;
	struct draw draw;
	struct worker *workers[SIDES];
	struct pace paces[SIDES]; // zero for a pair that needed only a short warm-up
};

// Starts both, in random order, and warms them up.
struct error *pair_open(struct pair_plan *plan, struct pair *pair);
void pair_cleanup(struct pair *pair);

struct error *pair_turn(struct pair *pair, enum side side, uint64_t iterations,
			struct batch *batch);

// Lets both check their answers.
struct error *pair_finish(struct pair *pair);

// Whether the last pair's processes have stayed.
bool pair_has_stayed(void);
// Lets any that have clear up and exit.
void pair_dismiss(void);
