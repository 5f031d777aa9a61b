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

struct error *allocation_profile_take(const struct launch *launch, struct allocation_goal goal,
				      const char *folder, struct measurement *measurement,
				      struct profile **profile)
{
	const struct program *program = launch->bench_case->program;
	TRY(runtime_check_kind(runtime_of(program), PROFILE_ALLOCATIONS));
	bool is_native = runtime_of(program) == RUNTIME_NATIVE;
	SCOPED(allocation_counter) struct allocation_counter counter = { 0 };
	SCOPED(launch) struct launch *sampled = sample_pass_launch(launch, PROFILE_ALLOCATIONS);
	if (is_native) {
		TRY(allocation_counter_open(&counter, program->is_command, true));
		sampled->settings = allocation_counter_settings(&counter, sampled->settings);
	} else {
		goal.iterations = managed_iterations(launch, measurement, goal.iterations);
		sampled->settings = environment_sample_bytes(
			sampled->settings, measurement->bytes_per_op * (double)goal.iterations);
	}

	cpu_set_t cpus;
	TRY(cpus_declared(program, &cpus));
	SCOPED(worker) struct worker *worker = NULL;
	struct error *err =
		worker_start(sampled, (struct worker_options){ .cpus = &cpus }, &worker);
	// A program with another allocator may well fail because of the counter.
	if (err && is_native && counter.counts->bypass) {
		error_free(err);
		err = allocation_counter_check(&counter);
	}
	TRY(err);
	struct pace pace;
	TRY(is_native ? warm_native(worker, &counter, goal) : warm_up(worker, 0, &pace));

	SCOPED(sample_pass) struct sample_pass *pass = NULL;
	TRY(sample_pass_start(
		worker, (struct sampler_spec){ .kind = PROFILE_ALLOCATIONS, .frequency_hz = 1 },
		folder, &pass));
	struct batch batch;
	allocation_counter_switch(&counter, true);
	TRY(sample_pass_run(pass, goal.iterations, &batch));
	allocation_counter_switch(&counter, false);
	TRY(allocation_counter_check(&counter));
	return sample_pass_finish(pass, &counter, profile, &measurement->sampling);
}
