// What one pair of fresh processes says about a change.
#pragma once

#include "model/comparison.h"

// A horizon is cut into this many blocks, and a short pair runs the first.
#define BLOCKS_IN_HORIZON 10

// The longest first.
enum pair_kind {
	PAIR_LONG,  // takes turns over the horizon
	PAIR_ALONE, // runs the horizon one process at a time
	PAIR_SHORT, // takes turns over its first block
	PAIR_KINDS,
	PAIR_NONE = PAIR_KINDS,
};

// A cost is a time or a count for one iteration, or a process's peak memory. A count leaves all
// that follows `cost` zero.
struct pair_figures {
	enum pair_kind kind;
	unsigned layout; // of its code: 0 for the builds' own, or the seed of their relinking
	bool is_shared;	 // its processes had run other cases before
	double spent_ns;
	double cost[SIDES];

	// The median round of the first block. Rare slow turns do not move it, so it shows
	// the pair's luck far more exactly than a mean would.
	double start_cost[SIDES];
	// Of the ratio between a long pair's blocks: by their means, and by their median rounds.
	double block_variance, start_variance;
	// How much more work HEAD does than BASE for having been stopped, as a share of that gap. A
	// side waits about as long as it runs, so this is also the error that turns cause.
	bool had_gaps;
	double clock_bias;
	double asleep[SIDES]; // the share of the time; NAN where it cannot be told
	double sleeps[SIDES]; // how many there were; the same

	double cpus_ns, others_ns; // all the time of its CPUs, and other programs' part of that
	double kept_waiting;	   // the larger share of its time that a loop waited for a CPU
	double idle_cost[SIDES];   // `cost`, less any waiting for a CPU that is still in it
	double pause_cost[SIDES];  // that was taken out of `cost`
};

// Some of a case's pairs, in the order in which they ended.
struct pair_list {
	const struct pair_figures *all;
	size_t count;
};

// Declares `pair`, and runs its statement for each of that kind.
// NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration
#define FOR_PAIRS(pair, list, of_kind)                                                             \
	for (const struct pair_figures *pair = (list).all; pair < (list).all + (list).count;       \
	     pair++)                                                                               \
		if (pair->kind == (of_kind))
// NOLINTEND(bugprone-macro-parentheses)

size_t pair_list_count(struct pair_list pairs, enum pair_kind kind);
double pair_list_spent_ns(struct pair_list pairs, enum pair_kind kind);

// Each side's cost in a block: its mean, and that of the median round.
struct block_costs {
	double mean[SIDES], median[SIDES];
};

// From the cost of each side's turn in one round or more.
struct block_costs block_costs_of(const double (*rounds)[SIDES], size_t count);

// Fills in `start_cost` and the variances, from one block or more.
void pair_figures_set_blocks(struct pair_figures *figures, const struct block_costs *blocks,
			     size_t count);
