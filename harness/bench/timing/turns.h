// The batches that an open pair runs.
#pragma once

#include "bench/timing/pair.h"
#include "stats/pair_figures.h"

// Gives the plan the shortest turns that do not cost a side its cache.
struct error *turns_choose(struct pair *pair);

// Runs the horizon, or for a short pair its first block. Each round is in random order. `times`
// must be zero, and the figures must have their kind.
struct error *turns_run(struct pair *pair, struct process_times times[SIDES],
			struct pair_figures *figures);

// Stops both sides twice, for that share of the horizon, and notes the work that this causes. The
// figures must have their costs.
struct error *turns_find_clock_bias(struct pair *pair, double gap_share,
				    struct pair_figures *figures);
