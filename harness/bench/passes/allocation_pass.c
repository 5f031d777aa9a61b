#include "bench/passes/allocation_pass.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "bench/worker/cpus.h"
#include "bench/worker/warm_up.h"
#include "runtime/allocation_counter.h"
#include "runtime/environment.h"

struct allocated {
	uint64_t calls, bytes, iterations;
};

static struct error *count_batch(struct worker *worker, const struct shared_counts *counts,
				 uint64_t iterations, struct allocated *allocated)
{
	struct allocated before = { .calls = counts->calls, .bytes = counts->bytes };
	struct batch batch;
	TRY(worker_run(worker, iterations, NULL, &batch));
	*allocated = (struct allocated){ counts->calls - before.calls, counts->bytes - before.bytes,
					 batch.iterations };
	return NULL;
}

static struct error *count_loop(const struct launch *launch, const struct shared_counts *counts,
				uint64_t iterations, struct allocated *allocated)
{
	const struct program *program = launch->bench_case->program;
	cpu_set_t cpus;
	TRY(cpus_declared(program, &cpus));
	SCOPED(worker) struct worker *worker = NULL;
	TRY(worker_start(launch, (struct worker_options){ .cpus = &cpus }, &worker));
	if (counts->bypass)
		return NULL;
	// Each run of a command starts cold, so only a worker has anything to warm.
	if (!program->is_command)
		TRY(count_batch(worker, counts, MIN(iterations, ALLOCATION_WARM_UP), allocated));
	TRY(count_batch(worker, counts, iterations, allocated));
	if (worker_has_untimed(worker) && !counts->is_untimed)
		return error_hint(
			error_new(FAULT_MEASURE, "the worker did not mark its untimed work"),
			"its binding must write to $" SHARED_COUNTS_VARIABLE " at each pause");
	return worker_finish(worker);
}

static struct error *count_preloaded(const struct launch *launch, uint64_t iterations,
				     struct allocated *allocated, const char **why_not)
{
	SCOPED(allocation_counter) struct allocation_counter counter = { 0 };
	TRY(allocation_counter_open(&counter, launch->bench_case->program->is_command, false));
	SCOPED(launch) struct launch *counted = launch_copy(launch);
	counted->settings = allocation_counter_settings(
		&counter, runtime_of(launch->bench_case->program), counted->settings);
	struct error *err = count_loop(counted, counter.counts, iterations, allocated);
	// A program with another allocator may well fail because of the counter.
	if (counter.counts->bypass && !interrupt_signal())
		g_clear_pointer(&err, error_free);
	if (!err)
		*why_not = text_intern(allocation_counter_doubt(&counter));
	return err;
}

static struct error *ask_runtime(const struct launch *launch, uint64_t iterations,
				 struct measurement *measurement)
{
	cpu_set_t cpus;
	TRY(cpus_declared(launch->bench_case->program, &cpus));
	SCOPED(worker) struct worker *worker = NULL;
	TRY(worker_start(launch, (struct worker_options){ .cpus = &cpus }, &worker));
	// Optimised code allocates less than its first tier.
	struct pace pace;
	TRY(warm_up(worker, 0, &pace));
	struct batch batch;
	TRY(worker_run(worker, iterations, NULL, &batch));
	TRY(worker_finish(worker));
	measurement->bytes_per_op = batch.allocated_bytes / (double)batch.iterations;
	measurement->allocations_per_op = batch.allocations / (double)batch.iterations;
	return NULL;
}

struct error *allocation_pass(const struct launch *launch, uint64_t iterations,
			      struct measurement *measurement, const char **why_not)
{
	measurement->allocations_per_op = measurement->bytes_per_op = NAN;
	*why_not = NULL;
	const struct program *program = launch->bench_case->program;
	if (!runtime_uses_malloc(runtime_of(program)) && !program->is_command)
		TRY(ask_runtime(launch, iterations, measurement));
	if (!isnan(measurement->allocations_per_op))
		return NULL;
	if (!runtime_uses_malloc(program->runtime) || !isnan(measurement->bytes_per_op)) {
		g_autofree char *reason = g_strdup_printf(
			"the %s runtime has a heap of its own, and gives %s",
			runtime_names[runtime_of(program)],
			isnan(measurement->bytes_per_op) ? "no figure for it here"
							 : "only its bytes; use --metric bytes");
		*why_not = text_intern(reason);
		return NULL;
	}

	struct allocated allocated = { 0 };
	struct error *err = error_wrap(count_preloaded(launch, iterations, &allocated, why_not),
				       "counting allocations");
	// Such as a Python with no GIL, which cannot use malloc. Its time can still be had.
	if (err && program->runtime != RUNTIME_NATIVE && !err->is_skip && !interrupt_signal()) {
		*why_not = text_intern(err->message);
		g_clear_pointer(&err, error_free);
	}
	if (!err && !*why_not) {
		measurement->allocations_per_op =
			(double)allocated.calls / (double)allocated.iterations;
		measurement->bytes_per_op = (double)allocated.bytes / (double)allocated.iterations;
	}
	return err;
}
