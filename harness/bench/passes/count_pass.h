// Times and counts one batch, with sampling off.
#pragma once

#include "bench/worker/worker.h"
#include "model/measurement.h"

// Fills in the iterations, the time and the counters. `events` is an array of struct event.
struct error *count_pass(struct worker *worker, uint64_t iterations, const GArray *events,
			 struct measurement *measurement);
