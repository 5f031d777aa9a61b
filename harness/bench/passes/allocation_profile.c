#include "bench/passes/allocation_profile.h"

#include "base/clock.h"
#include "bench/passes/allocation_pass.h"
#include "bench/passes/sample_pass.h"
#include "bench/worker/batch.h"
#include "bench/worker/cpus.h"
#include "bench/worker/warm_up.h"
#include "runtime/environment.h"

// .NET samples one byte in 100 KiB, and has no setting for it.
#define MANAGED_BYTES_WANTED (SAMPLES_WANTED * 102400.0)
#define LONGEST_MANAGED_NS (5.0 * NS_PER_S)
// Go samples by bytes alone, so it takes this many to count small objects beside large ones.
#define ADAPTER_SAMPLES 50000
#define TRIAL_NS (0.2 * NS_PER_S)
#define MOST_ADDED_BYTES 0.03 // about what the samples can tell

// The warm-up is that of allocation_pass, so that both count the same.
static struct error *warm_native(struct worker *worker, struct allocation_counter *counter,
				 struct allocation_goal goal)
{
	const struct shared_counts *counts = counter->counts;
	uint64_t calls = counts->calls, bytes = counts->bytes;
	struct batch batch = { .iterations = 1 };
	bool is_command = worker_launch(worker)->bench_case->program->is_command;
	if (!is_command) {
		TRY(allocation_counter_check(counter));
		TRY(worker_run(worker, MIN(goal.iterations, ALLOCATION_WARM_UP), NULL, &batch));
	}
	double scale = (double)goal.iterations / (double)batch.iterations;
	allocation_counter_expect(counter, goal.samples, (double)(counts->calls - calls) * scale,
				  (double)(counts->bytes - bytes) * scale);
	return NULL;
}

static uint64_t managed_iterations(const struct launch *launch, const struct measurement *known,
				   uint64_t least)
{
	if (launch->runs_once || !(known->bytes_per_op > 0))
		return least;
	double wanted = fmin(MANAGED_BYTES_WANTED / known->bytes_per_op,
			     LONGEST_MANAGED_NS / fmax(measurement_whole_ns_per_op(known), 1));
	return MAX(least, (uint64_t)wanted);
}

// With few enough allocations, it takes them all.
static double adapter_sampling_bytes(const struct measurement *known, uint64_t iterations)
{
	return known->allocations_per_op * (double)iterations > ADAPTER_SAMPLES
		       ? known->bytes_per_op * (double)iterations / ADAPTER_SAMPLES
		       : 1;
}

// The counter is for code that uses malloc.
static struct error *start(const struct launch *launch, struct worker_options options,
			   struct allocation_counter *counter, struct allocation_goal goal,
			   struct worker **worker)
{
	struct error *err = worker_start(launch, options, worker);
	// A program with another allocator may well fail because of the counter.
	if (err && counter && counter->counts->bypass) {
		error_free(err);
		err = allocation_counter_check(counter);
	}
	TRY(err);
	struct pace pace;
	return counter ? warm_native(*worker, counter, goal) : warm_up(*worker, 0, &pace);
}

// A JIT's map often puts an allocation in the method that was inlined just before it. With no
// inlining the line is right; but objects that inlining kept on the stack then go to the heap. So
// this gives no worker unless it allocates as much as the real program.
static struct error *start_without_inlining(const struct launch *launch,
					    struct worker_options options,
					    const struct measurement *known, uint64_t least,
					    uint64_t *iterations, struct worker **out)
{
	SCOPED(worker) struct worker *worker = NULL;
	struct pace pace;
	struct batch batch;
	TRY(worker_start(launch, options, &worker));
	TRY(warm_up(worker, 0, &pace));
	uint64_t trial = MIN(*iterations, batch_iterations(pace.ns_per_op, TRIAL_NS));
	TRY(worker_run(worker, trial, NULL, &batch));
	double bytes = batch.allocated_bytes / (double)batch.iterations;
	if (!(bytes <= known->bytes_per_op * (1 + MOST_ADDED_BYTES)))
		return NULL;
	*iterations =
		CLAMP(batch_iterations(pace.ns_per_op, LONGEST_MANAGED_NS), least, *iterations);
	*out = g_steal_pointer(&worker);
	return NULL;
}

struct error *allocation_profile_take(const struct launch *launch, struct allocation_goal goal,
				      const char *folder, struct measurement *measurement,
				      struct profile **profile)
{
	const struct program *program = launch->bench_case->program;
	TRY(runtime_check_program_kind(program, PROFILE_ALLOCATIONS));
	bool uses_malloc = runtime_uses_malloc(runtime_of(program));
	bool is_adapted = runtime_adapter_samples(program, PROFILE_ALLOCATIONS);
	uint64_t least = goal.iterations;
	SCOPED(allocation_counter) struct allocation_counter counter = { 0 };
	SCOPED(launch) struct launch *sampled = sample_pass_launch(launch, PROFILE_ALLOCATIONS);
	if (uses_malloc) {
		TRY(allocation_counter_open(&counter, program->is_command, true));
		sampled->settings = allocation_counter_settings(&counter, runtime_of(program),
								sampled->settings);
	} else if (is_adapted) {
		sampled->settings = environment_sample_every(
			sampled->settings, adapter_sampling_bytes(measurement, goal.iterations));
	} else {
		goal.iterations = managed_iterations(launch, measurement, goal.iterations);
		sampled->settings = environment_sample_bytes(
			sampled->settings, measurement->bytes_per_op * (double)goal.iterations);
	}

	cpu_set_t cpus;
	TRY(cpus_declared(program, &cpus));
	struct worker_options options = { .cpus = &cpus };
	SCOPED(launch) struct launch *plain = launch_copy(sampled);
	SCOPED(worker) struct worker *worker = NULL;
	const char *variable = runtime_specs[runtime_of(program)]->no_inlining_variable;
	if (variable && !launch->runs_once && measurement->bytes_per_op > 0) {
		plain->settings = g_environ_setenv(plain->settings, variable, "1", TRUE);
		TRY(start_without_inlining(plain, options, measurement, least, &goal.iterations,
					   &worker));
	}
	if (!worker)
		TRY(start(sampled, options, uses_malloc ? &counter : NULL, goal, &worker));

	SCOPED(sample_pass) struct sample_pass *pass = NULL;
	TRY(sample_pass_start(
		worker, (struct sampler_spec){ .kind = PROFILE_ALLOCATIONS, .frequency_hz = 1 },
		folder, &pass));
	struct batch batch;
	allocation_counter_switch(&counter, true);
	TRY(sample_pass_run(pass, goal.iterations, &batch));
	allocation_counter_switch(&counter, false);
	TRY(allocation_counter_check(&counter));
	if (is_adapted) {
		measurement->sampling.allocated_bytes = batch.allocated_bytes;
		measurement->sampling.allocation_calls = batch.allocations;
	}
	SCOPED(profile) struct profile *taken = NULL;
	TRY(sample_pass_finish(pass, &counter, &taken, &measurement->sampling));
	// Some doubts come only as the program ends.
	TRY(allocation_counter_check(&counter));
	*profile = g_steal_pointer(&taken);
	return NULL;
}
