#include "bench/passes/sample_pass.h"

#include "base/clock.h"
#include "bench/worker/batch.h"
#include "bench/worker/own_report.h"
#include "bench/worker/pauses.h"
#include "probe/access.h"
#include "probe/counters.h"
#include "probe/event.h"
#include "probe/process.h"
#include "runtime/environment.h"
#include "trace/profile_builder.h"
#include "trace/symbols/symbols_file.h"

#include <math.h>
#include <string.h>

#define LOWEST_FREQUENCY_HZ 499
#define HIGHEST_FREQUENCY_HZ 9999
#define WALL_FREQUENCY_HZ 999
#define SHARE_OF_COUNTED_LOOP 0.2
// Collections come in bursts, of which a profile needs many.
#define SHARE_OF_MANAGED_LOOP 0.5
#define BATCH_NS (20.0 * NS_PER_MS)
// A worker that polls itself is late for the start of each batch.
#define NOTED_BATCH_NS (200.0 * NS_PER_MS)
// Long enough that the samples of a framework's own runner are mostly of the benchmark.
#define SAMPLED_OWN_NS 1e9
#define LONGEST_NS (5.0 * NS_PER_S)

struct sample_pass {
	struct worker *worker;
	struct sampler_spec spec;
	char *folder, *path;
	struct module_set *modules;
	struct recording *recording;
	struct batch total;
	GArray *stretches; // the time that belongs in the profile: see worker_trace
	pid_t loop_thread; // only in a worker's wall profile

	// To tell how much CPU time the samples missed, where the kernel may not be sampled.
	struct counters *clock;
	struct process_usage usage;
};

uint64_t sample_pass_frequency(enum profile_kind kind, const struct measurement *counted)
{
	double cpu_ns = measurement_per_op(counted, "task-clock");
	double cpu_s =
		(isnan(cpu_ns) ? counted->ns_per_op : cpu_ns) * counted->iterations / NS_PER_S;
	double share =
		counted->runtime == RUNTIME_NATIVE ? SHARE_OF_COUNTED_LOOP : SHARE_OF_MANAGED_LOOP;
	double wanted = ceil(SAMPLES_WANTED / (cpu_s * share));
	// One short of a round number, so as not to march in step with a timer.
	double odd = ceil(CLAMP(wanted, LOWEST_FREQUENCY_HZ, HIGHEST_FREQUENCY_HZ) / 100) * 100 - 1;
	return sampler_safe_frequency("", kind == PROFILE_WALL ? WALL_FREQUENCY_HZ : (uint64_t)odd);
}

struct launch *sample_pass_launch(const struct launch *launch, enum profile_kind kind)
{
	struct launch *sampled = launch_copy(launch);
	sampled->own_ns = SAMPLED_OWN_NS;
	g_autofree char *span = own_report_span_path(launch);
	if (program_is_framework(launch->bench_case->program))
		launch_set(sampled, "HOT_PATH_SPAN", span);
	g_auto(GStrv) settings =
		environment_for(launch->bench_case->program, environment_sampling_stage(kind));
	sampled->settings = g_environ_setenv(environment_apply(sampled->settings, settings),
					     "HOT_PATH_SAMPLE", profile_kind_names[kind], TRUE);
	return sampled;
}

static uint64_t timed_ns(void *context, pid_t waiter, uint64_t from_ns, uint64_t to_ns)
{
	const struct sample_pass *pass = context;
	uint64_t inside_ns = stretches_overlap(pass->stretches, from_ns, to_ns);
	// The loop runs at both ends of a stretch, so a wait across one is for the runner.
	return waiter && waiter == pass->loop_thread && inside_ns < to_ns - from_ns ? 0 : inside_ns;
}

struct error *sample_pass_start(struct worker *worker, struct sampler_spec spec, const char *folder,
				struct sample_pass **out)
{
	SCOPED(sample_pass) struct sample_pass *pass = g_new0(struct sample_pass, 1);
	pass->worker = worker;
	const struct program *program = worker_launch(worker)->bench_case->program;
	enum runtime runtime = runtime_of(program);
	spec.is_noted = runtime_adapter_samples(program, spec.kind);
	spec.unwinding = runtime_specs[runtime]->unwinding;
	spec.reads_deep_stacks =
		spec.kind == PROFILE_CPU && runtime_specs[runtime]->has_deep_stacks;
	if (spec.kind == PROFILE_CPU && runtime_specs[runtime]->interpreter_loop &&
	    worker_wants_traces(worker))
		spec.sample_signal = STACK_SIGNAL;
	pass->spec = spec;
	pass->folder = g_strdup(folder);
	pass->path = g_build_filename(folder, "perf.data", NULL);
	pass->modules = module_set_new();
	// In a wall profile, the readers would keep the runner from its polls.
	if (spec.kind == PROFILE_CPU)
		module_set_read_ahead(pass->modules);
	pass->stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
	worker_trace(worker, pass->stretches);

	struct probe_target target = worker_target(worker);
	bool sees_kernel;
	TRY(access_check(&sees_kernel));
	if (spec.kind == PROFILE_WALL && !target.is_launcher)
		pass->loop_thread = spec.is_noted ? target.pid : worker_loop_thread(worker);
	if (!sees_kernel && spec.kind == PROFILE_CPU) {
		g_autoptr(GArray) events = NULL;
		TRY(event_parse_list("task-clock", &events));
		TRY(counters_open(target, events, false, &pass->clock));
		pass->usage = process_total_usage(target.pid);
	}
	TRY(recording_start(target, spec, pass->modules, pass->path, &pass->recording));
	recording_hold(pass->recording, timed_ns, pass);
	if (pass->clock)
		counters_enable(pass->clock, true);
	*out = g_steal_pointer(&pass);
	return NULL;
}

void sample_pass_close(struct sample_pass *pass)
{
	if (!pass)
		return;
	recording_close(pass->recording);
	counters_close(pass->clock);
	module_set_free(pass->modules);
	g_array_unref(pass->stretches);
	g_free(pass->path);
	g_free(pass->folder);
	g_free(pass);
}

struct error *sample_pass_run(struct sample_pass *pass, uint64_t iterations, struct batch *batch)
{
	struct pump pump = recording_pump(pass->recording);
	bool is_traced = worker_has_untimed(pass->worker);
	guint known = pass->stretches->len;
	recording_read_deep_stacks(pass->recording, true);
	struct stretch whole = { .from_ns = clock_now_ns() };
	struct error *err = worker_run(pass->worker, iterations, &pump, batch);
	whole.to_ns = clock_now_ns();
	recording_read_deep_stacks(pass->recording, false);
	TRY(err);
	if (program_is_framework(worker_launch(pass->worker)->bench_case->program))
		own_report_add_span(worker_launch(pass->worker), pass->stretches);
	// A worker's first pause shows only afterwards, so none of that batch's samples is kept.
	if (batch->pauses && !is_traced)
		g_array_set_size(pass->stretches, known);
	else
		batch_sum(&pass->total, batch);
	if (!batch->pauses && pass->stretches->len == known)
		g_array_append_val(pass->stretches, whole);
	TRY(pump.run(pump.context));
	return recording_release(pass->recording);
}

struct error *sample_pass_skip(struct sample_pass *pass, uint64_t iterations)
{
	if (pass->clock)
		counters_enable(pass->clock, false);
	struct pump pump = recording_pump(pass->recording);
	guint known = pass->stretches->len;
	struct batch batch;
	TRY(worker_run(pass->worker, iterations, &pump, &batch));
	g_array_set_size(pass->stretches, known);
	if (pass->clock)
		counters_enable(pass->clock, true);
	return NULL;
}

uint64_t sample_pass_samples(const struct sample_pass *pass)
{
	// Waits are written late, and the other threads' tell nothing of the loop.
	if (pass->spec.kind == PROFILE_WALL)
		return (uint64_t)(pass->total.elapsed_ns * (double)pass->spec.frequency_hz /
				  NS_PER_S);
	return recording_samples(pass->recording);
}

const struct module_set *sample_pass_modules(const struct sample_pass *pass)
{
	return pass->modules;
}

struct error *sample_pass_fill(struct sample_pass *pass, const struct measurement *counted)
{
	double batch_ns = pass->spec.is_noted ? NOTED_BATCH_NS : BATCH_NS;
	// A run of another length would give a command's start-up another share.
	uint64_t size = worker_launch(pass->worker)->runs_once
				? (uint64_t)counted->iterations
				: batch_iterations(measurement_whole_ns_per_op(counted), batch_ns);
	double busy_ns = (double)SAMPLES_WANTED * NS_PER_S / (double)pass->spec.frequency_hz;
	uint64_t deadline_ns = clock_now_ns() + (uint64_t)fmax(LONGEST_NS, 2 * busy_ns);
	while (sample_pass_samples(pass) < SAMPLES_WANTED) {
		struct batch batch;
		TRY(sample_pass_run(pass, size, &batch));
		// A counted loop that was very short says little of the pace.
		if (!worker_launch(pass->worker)->runs_once)
			size = batch_iterations(batch_pace_ns(&batch), batch_ns);
		// Time that a busy machine kept it waiting is not the loop's fault.
		if (clock_now_ns() > deadline_ns &&
		    clock_now_ns() - process_total_usage(worker_target(pass->worker).pid)
					     .waiting_ns >
			    deadline_ns)
			break;
	}
	return NULL;
}

// On the clock, each sample stands for a known time. On cycles there are only the scheduler's
// ticks.
static struct error *find_unseen(struct sample_pass *pass, struct process_usage after,
				 struct sampling *sampling)
{
	sampling->unseen = 0;
	if (!pass->clock)
		return NULL;
	g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(struct counter));
	TRY(counters_read(pass->clock, totals));
	double all = g_array_index(totals, struct counter, 0).total;
	double seen =
		(double)(sampling->samples + sampling->lost) * NS_PER_S / sampling->frequency_hz;
	if (worker_has_untimed(pass->worker)) {
		all = pass->total.cpu_ns;
	} else if (strcmp(sampling->event, "cpu-clock") != 0) {
		seen = (double)after.user_ticks - (double)pass->usage.user_ticks;
		all = seen + (double)after.kernel_ticks - (double)pass->usage.kernel_ticks;
	}
	sampling->unseen = all > 0 ? CLAMP(1 - seen / all, 0, 1) : NAN;
	return NULL;
}

struct error *sample_pass_finish(struct sample_pass *pass, const struct allocation_counter *counter,
				 struct profile **profile, struct sampling *sampling)
{
	struct process_usage after = { 0 };
	if (pass->clock)
		counters_enable(pass->clock, false);
	TRY(recording_stop(pass->recording));
	if (pass->clock)
		after = process_total_usage(worker_target(pass->worker).pid);
	TRY(worker_finish(pass->worker));

	g_autoptr(GArray) pids = recording_processes(pass->recording);
	for (guint i = 0; i < pids->len; i++)
		TRY(worker_keep_maps(pass->worker, g_array_index(pids, pid_t, i), pass->folder));
	TRY(recording_complete(pass->recording, counter, sampling));
	sampling->loop_thread = pass->loop_thread;
	struct build_request request = { pass->path, pass->modules, .keeps_assembly = true };
	TRY(profile_build(&request, profile, sampling));
	sampling->iterations = (double)pass->total.iterations;
	TRY(find_unseen(pass, after, sampling));
	return symbols_file_write(pass->folder, pass->modules);
}
