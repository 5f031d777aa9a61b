// Times and counts one batch, with sampling off.
#pragma once

#include "bench/worker/worker.h"
#include "model/measurement.h"

// Fills in the iterations, the time and the counters. `events` is an array of struct event.
struct error *count_pass(struct worker *worker, uint64_t iterations, const GArray *events,
			 struct measurement *measurement);

// Only the runner can stop its counters, and a word with it at each pause would upset the loop. So
// if the batch paused, the worker's own counts replace them, and the rest are absent.
void count_pass_leave_out_untimed(const struct worker *worker, const struct batch *batch,
				  GArray *totals);
