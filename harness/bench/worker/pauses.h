// What a worker's pauses add to its timed work, which is about one reading of the clock each.
#pragma once

#include "bench/worker/protocol.h"

#define PAUSES_IN_TRIAL 64
#define PAUSE_TRIALS 5

// The latest trials: batches of nothing but pauses. Begin with zero.
struct pause_cost {
	double trials_ns[PAUSE_TRIALS];
	size_t trials;
	double reading_ns; // what a pause spends outside the timed work
	double due_in_ns;
};

// A machine's speed drifts, so trials go on for as long as the worker does.
bool pause_cost_wants_trial(const struct pause_cost *cost);
void pause_cost_add_trial(struct pause_cost *cost, const struct batch *trial);

// Takes the cost of a batch's pauses out of its times. There must have been a trial.
void pause_cost_subtract(struct pause_cost *cost, struct batch *batch);

// How much of a time lies in some struct stretch, which are in order.
uint64_t stretches_overlap(const GArray *stretches, uint64_t from_ns, uint64_t to_ns);
