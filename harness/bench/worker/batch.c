#include "bench/worker/batch.h"

#include "base/quantity.h"

#include <math.h>

// The clocks of the process and of its thread are not read at one instant.
#define OTHER_THREADS_MARGIN 1.15

double batch_time_ns(const struct batch *batch, bool is_alone_on_one_cpu)
{
	double elapsed_ns = fmax(batch->elapsed_ns, 1);
	if (!is_alone_on_one_cpu || !(batch->cpu_ns > 0))
		return elapsed_ns;
	// A loop that never slept was on the CPU, or kept off it. CPU time leaves out steal too.
	if (batch->blocked == 0)
		return fmin(elapsed_ns, batch->cpu_ns);
	// Waiting behind its own threads and children is part of the work.
	double foreign_wait_ns = batch->waited_ns - fmax(batch->cpu_ns - batch->thread_cpu_ns, 0);
	if (!(foreign_wait_ns > 0))
		return elapsed_ns;
	return fmin(elapsed_ns, fmax(elapsed_ns - foreign_wait_ns, batch->cpu_ns));
}

bool batch_time_is_own(const struct batch *batch, bool is_alone_on_one_cpu)
{
	return is_alone_on_one_cpu && batch->cpu_ns > 0 &&
	       (batch->blocked == 0 || !batch_used_other_threads(batch));
}

bool batch_used_other_threads(const struct batch *batch)
{
	return !(batch->cpu_ns < OTHER_THREADS_MARGIN * batch->thread_cpu_ns);
}

void batch_sum(struct batch *total, const struct batch *more)
{
	total->iterations += more->iterations;
	total->elapsed_ns += more->elapsed_ns;
	total->cpu_ns += more->cpu_ns;
	total->thread_cpu_ns += more->thread_cpu_ns;
	total->waited_ns += more->waited_ns;
	total->blocked += more->blocked;
	total->allocated_bytes += more->allocated_bytes;
	total->allocations += more->allocations;
	total->collections += more->collections;
	total->compiled += more->compiled > 0;
	total->faults += more->faults;
	total->switches += more->switches;
	total->pauses += more->pauses;
	total->untimed_ns += more->untimed_ns;
	total->pause_cost_ns += more->pause_cost_ns;
}

static void add_to_mean(double *per_op, double earlier, double total, double iterations)
{
	*per_op = ((earlier > 0 ? *per_op * earlier : 0) + total) / (earlier + iterations);
}

void batch_add(const struct batch *batch, struct measurement *measurement)
{
	double earlier = fmax(measurement->iterations, 0), iterations = (double)batch->iterations;
	add_to_mean(&measurement->bytes_per_op, earlier, batch->allocated_bytes, iterations);
	add_to_mean(&measurement->allocations_per_op, earlier, batch->allocations, iterations);
	add_to_mean(&measurement->collections_per_op, earlier, batch->collections, iterations);
	add_to_mean(&measurement->untimed_ns_per_op, earlier, batch->untimed_ns, iterations);
	add_to_mean(&measurement->pause_cost_ns_per_op, earlier, batch->pause_cost_ns, iterations);
	measurement->compiled_in_loop |= batch->compiled > 0;
	measurement->iterations = earlier + iterations;
}

uint64_t batch_iterations(double ns_per_op, double duration_ns)
{
	double iterations = round(duration_ns / ns_per_op);
	return (uint64_t)CLAMP(iterations, 1, (double)QUANTITY_MOST_COUNT);
}
