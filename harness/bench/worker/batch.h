// How long a batch took, once the machine's other work is taken out.
#pragma once

#include "bench/worker/protocol.h"
#include "model/measurement.h"

// No machine goes round a loop this fast: it is under a tenth of a cycle.
#define DELETED_NS_PER_OP 0.02

// The elapsed time, sleeps included, less what other programs and the hypervisor took of the CPU.
// That can be told only for a worker that is one process confined to one CPU; for any other, and
// where a worker leaves figures out, this is the elapsed time.
double batch_time_ns(const struct batch *batch, bool is_alone_on_one_cpu);

// Whether that leaves out all the time of others, which it cannot for a second thread's waits.
bool batch_time_is_own(const struct batch *batch, bool is_alone_on_one_cpu);

// The elapsed time with the pauses, by which batches are sized.
static inline double batch_whole_ns(const struct batch *batch)
{
	return batch->elapsed_ns + batch->untimed_ns;
}

// The same for one of its iterations. It is never 0.
static inline double batch_pace_ns(const struct batch *batch)
{
	return MAX(batch_whole_ns(batch), 1) / (double)batch->iterations;
}

// Whether other threads or children did some of the work; true if the worker does not say.
bool batch_used_other_threads(const struct batch *batch);

// Adds one batch to a total that began as zero. A figure that any batch lacks is NAN.
void batch_sum(struct batch *total, const struct batch *more);

// Adds a timed batch's iterations to a measurement, with what its runtime said of them.
void batch_add(const struct batch *batch, struct measurement *measurement);

// How many iterations take about that long; at least 1.
uint64_t batch_iterations(double ns_per_op, double duration_ns);
