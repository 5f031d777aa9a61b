// Runs a fresh worker until its speed can be trusted.
#pragma once

#include "bench/worker/worker.h"
#include "model/measurement.h"

struct pace {
	double ns_per_op; // with any untimed work
	double warm_up_ns;
	bool is_unsteady;  // a managed runtime was still compiling when time ran out
	bool is_parallel;  // it wanted more than one CPU
	bool is_serial;	   // but only for its runtime's own threads
	bool may_collect;  // it is serial, and allocates
	bool has_children; // processes that live on between batches
};

// Warms up for at least `least_ns`, and a managed worker until its code is steady. It is an error
// if the loop takes no time, which means that the compiler deleted it.
struct error *warm_up(struct worker *worker, uint64_t least_ns, struct pace *pace);

// The same for native code, from a first batch of that size. A command that runs once for a whole
// batch keeps the size.
struct error *warm_up_from(struct worker *worker, uint64_t size, uint64_t least_ns,
			   struct pace *pace);

// Warms managed workers side by side, so that they share the wait for their compilers. Their paces
// say nothing of their CPUs. `at_fault` gets the index of the one that an error is about.
struct error *warm_up_together(struct worker *const *workers, int count, struct pace *paces,
			       int *at_fault);

// Takes in a later run on one CPU. Says whether a collector, which the warm-up did not meet, wanted
// so much of it that the pace is now parallel.
bool pace_meet_collector(struct pace *pace, const struct batch *total);

// Notes how the warm-up went.
void pace_describe(const struct pace *pace, struct measurement *measurement);

// Grows batches until it knows how many iterations take about that long. A command that runs once
// for a whole batch needs this, since its start-up hides its pace.
struct error *warm_up_size_run(struct worker *worker, double duration_ns, uint64_t *iterations);
