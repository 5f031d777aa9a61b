// Counts a batch's instructions by running the program under Valgrind's Callgrind.
#pragma once

#include "bench/worker/worker.h"

struct callgrind;

// Changes the launch so that its workers run under Callgrind. It is an error if they cannot.
struct error *callgrind_open(struct launch *launch, struct callgrind **out);
void callgrind_close(struct callgrind *callgrind); // Accepts NULL.
DEFINE_SCOPED(callgrind, callgrind_close)

// worker_run or worker_run_pauses
typedef struct error *batch_order(struct worker *worker, uint64_t count, const struct pump *pump,
				  struct batch *batch);

// Runs a batch, of `batch->iterations`, of a worker started from that launch. Covers all threads,
// and the processes that start and end inside the batch.
struct error *callgrind_count(struct callgrind *callgrind, struct worker *worker,
			      batch_order *order, struct batch *batch, double *instructions);

// Adds the remedy to a worker's failure, if Valgrind was its cause. Accepts NULL.
struct error *callgrind_explain(struct error *err);
