// The batches that an open pair runs.
#pragma once

#include "bench/timing/pair.h"
#include "stats/pair_figures.h"

// The shortest turns that do not cost a side its cache, up to that length.
struct error *turns_choose(struct pair *pair, double longest_ns, struct turn_plan *plan);

// How long a round of these turns takes.
double turns_round_ns(const struct pairing *pairing, const struct turn_plan *plan);

// Runs that many rounds, each in random order. `times` must be zero.
struct error *turns_run(struct pair *pair, const struct turn_plan *plan, uint64_t rounds,
			uint64_t rounds_in_window, struct process_times times[SIDES],
			struct pair_figures *figures);

struct gap_plan {
	double each_ns;
	size_t fewest, most; // their number doubles while there is doubt
};

// Stops both sides several times, and gives turn_check_clock_bias of what follows.
struct error *turns_find_clock_bias(struct pair *pair, struct gap_plan gaps, double change,
				    double threshold, double *bias);
