// Runs fresh workers of a managed runtime until it has finished compiling their loops.
#pragma once

#include "bench/worker/worker.h"

#define TIER_UP_LONGEST_NS (10 * 1000000000ULL)

// One worker's progress. Begin it, and take steps until it is over; several may take turns.
struct tier_up {
	struct worker *worker;
	bool is_over;
	bool is_unsteady;	// it was still changing after TIER_UP_LONGEST_NS
	double whole_ns_per_op; // in its last batch, with any untimed work

	uint64_t size; // of its next batch
	uint64_t began_ns;
	unsigned steps;
	struct batch all, quiet;	// sums of its batches, and of those since it last changed
	double best_ns_per_op;		// since then
	double compiler_ns, peak_bytes; // the CPU time of its compilers by then, and its memory
};

struct error *tier_up_begin(struct worker *worker, struct tier_up *progress);
struct error *tier_up_step(struct tier_up *progress);
