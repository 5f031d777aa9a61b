#include "bench/timing/solo_run.h"

#include "base/clock.h"
#include "bench/passes/count_pass.h"
#include "bench/timing/fresh_pages.h"
#include "bench/timing/shared_files.h"
#include "bench/worker/batch.h"
#include "bench/worker/cpus.h"
#include "bench/worker/own_report.h"
#include "probe/access.h"
#include "probe/calibration.h"
#include "probe/counters.h"
#include "probe/event.h"
#include "runtime/runtime.h"

#define FIRST_WARM_UP_NS (20 * NS_PER_MS)
#define BRIEF_WARM_UP_NS 1e6
#define LONGEST_BATCH_NS 25e6

void solo_run_cleanup(struct solo_run *run)
{
	g_clear_pointer(&run->own_files, g_ptr_array_unref);
}

void process_times_add(struct process_times *times, const struct batch *batch, bool is_alone,
		       int cpus)
{
	double time_ns = batch_time_ns(batch, is_alone);
	times->time_ns += time_ns;
	// The CPU clocks are read around the elapsed time, and so hold a little more.
	times->cpu_ns += fmin(batch->cpu_ns, time_ns * cpus);
	batch_sum(&times->total, batch);
}

bool solo_run_is_alone(const struct solo_run *run)
{
	return CPU_COUNT(&run->cpus) == 1 && !run->pace.has_children;
}

void solo_run_describe(const struct solo_run *run, struct measurement *measurement)
{
	measurement->cpus = CPU_COUNT(&run->cpus);
	measurement->cpus_seen = cpus_seen(run->launch->bench_case->program, &run->cpus);
	if (!measurement->framework_reason)
		measurement->horizon_iterations = (double)run->iterations;
	measurement->horizon_was_cut = run->was_cut;
	measurement->processed = run->processed;
}

void solo_run_reload_files(struct solo_run *run)
{
	if (!run->own_files)
		run->own_files = fresh_pages_files(run->launch);
	run->has_stuck_pages |= !fresh_pages_reload(run->own_files);
}

void solo_run_copy_pages(struct solo_run *run, const struct worker *worker)
{
	run->has_stuck_pages |= !fresh_pages_copy(worker);
}

uint64_t solo_run_brief_warm_up(const struct solo_run *run)
{
	if (run->launch->bench_case->program->is_command)
		return 0;
	return batch_iterations(run->pace.ns_per_op,
				BRIEF_WARM_UP_NS * g_random_double_range(0.5, 1.5));
}

// Such a command is one run whatever its iterations, so they are chosen before it is timed.
static struct error *warm_up_command(struct solo_run *run, struct worker *worker)
{
	struct horizon *wanted = &run->plan.wanted;
	if (!wanted->iterations) {
		double duration_ns = fmin((double)wanted->duration_ns, run->plan.longest_ns);
		uint64_t size;
		TRY(warm_up_size_run(worker, duration_ns, &size));
		run->was_cut = duration_ns < (double)wanted->duration_ns;
		*wanted = (struct horizon){ .iterations = horizon_iterations(1, (double)size) };
	}
	return warm_up_from(worker, wanted->iterations, FIRST_WARM_UP_NS, &run->pace);
}

// It runs free at first, to show how many CPUs it wants.
static struct error *warm_first(struct solo_run *run, struct worker *worker, cpu_set_t declared)
{
	const struct program *program = run->launch->bench_case->program;
	run->setup_ns = (double)worker_setup_ns(worker);
	run->can_stay = worker_can_stay(worker);
	run->step = worker_batch_size(worker, 1);
	bool was_parallel = run->pace.is_parallel;
	TRY(run->launch->runs_once ? warm_up_command(run, worker)
				   : warm_up(worker, FIRST_WARM_UP_NS, &run->pace));
	run->pace.is_parallel |= was_parallel;
	if (program->cpus != CPUS_AUTO ||
	    (run->pace.is_parallel && !(run->pace.is_serial && run->confines_runtime)))
		run->cpus = declared;
	else if (CPU_COUNT(&run->cpus) != 1)
		run->cpus = cpus_current(worker);
	cpus_confine(worker, &run->cpus);
	solo_run_copy_pages(run, worker);
	return NULL;
}

// A runtime compiles on the spare CPUs.
static struct error *warm_managed(struct solo_run *run, struct worker *worker, struct pace *pace)
{
	TRY(warm_up(worker, 0, pace));
	cpus_confine(worker, &run->cpus);
	solo_run_copy_pages(run, worker);
	return NULL;
}

static struct error *warm_native(struct solo_run *run, struct worker *worker)
{
	cpus_confine(worker, &run->cpus);
	struct batch batch;
	TRY(worker_run(worker, solo_run_brief_warm_up(run), NULL, &batch));
	// Only now are the loop's pages in use. Their copies are not yet in the CPU's caches.
	solo_run_copy_pages(run, worker);
	if (run->pace.ns_per_op > FIRST_WARM_UP_NS)
		return NULL;
	return worker_run(worker, solo_run_brief_warm_up(run), NULL, &batch);
}

static struct error *start(struct solo_run *run, struct worker **worker, struct pace *pace)
{
	solo_run_reload_files(run);
	*pace = (struct pace){ .warm_up_ns = NAN };
	// A program sizes itself by the CPUs that it starts on.
	cpu_set_t declared;
	TRY(cpus_declared(run->launch->bench_case->program, &declared));
	TRY(worker_start(run->launch, (struct worker_options){ .cpus = &declared }, worker));
	if (program_is_framework(run->launch->bench_case->program)) {
		run->cpus = declared;
	} else if (!run->iterations) {
		TRY(warm_first(run, *worker, declared));
		*pace = run->pace;
	} else if (runtime_warms_slowly(run->launch->bench_case->program)) {
		TRY(warm_managed(run, *worker, pace));
	} else {
		TRY(warm_native(run, *worker));
	}
	if (run->pace.has_children)
		worker_find_helpers(*worker);
	return NULL;
}

struct error *solo_run_start(struct solo_run *run, struct worker **worker)
{
	struct pace pace;
	return start(run, worker, &pace);
}

static struct error *run_batch(const struct solo_run *run, struct worker *worker,
			       uint64_t iterations, const struct pump *pump,
			       struct process_times *times)
{
	struct batch batch;
	TRY(worker_run(worker, iterations, pump, &batch));
	process_times_add(times, &batch, solo_run_is_alone(run), CPU_COUNT(&run->cpus));
	return NULL;
}

// A horizon that is a time is counted from the pace of its first half, stalls included.
static struct error *find_horizon(struct solo_run *run, struct worker *worker,
				  const struct pump *pump, struct process_times *times)
{
	const struct horizon_plan *plan = &run->plan;
	double duration_ns = fmin((double)plan->wanted.duration_ns, plan->longest_ns);
	double ns_per_op = run->pace.ns_per_op, took_ns = 0;
	uint64_t target = plan->wanted.iterations, done = 0;
	run->was_cut = duration_ns < (double)plan->wanted.duration_ns;
	do {
		if (duration_ns && (!done || (took_ns < duration_ns / 2 && done < target / 2)))
			target = horizon_iterations(ns_per_op, duration_ns);
		uint64_t left =
			done < target ? target - done : batch_iterations(ns_per_op, plan->least_ns);
		uint64_t size =
			batch_iterations(ns_per_op, fmin(LONGEST_BATCH_NS, plan->longest_ns / 4));
		TRY(run_batch(run, worker, MIN(size, left), pump, times));
		done = times->total.iterations;
		took_ns = process_times_whole_ns(times);
		ns_per_op = took_ns / (double)done;
		if (done < target && took_ns > plan->longest_ns * (duration_ns ? 2 : 1)) {
			run->was_cut = true;
			break;
		}
	} while (done < target || took_ns < plan->least_ns);
	run->iterations = done;
	return NULL;
}

static struct error *run_horizon(struct solo_run *run, struct worker *worker,
				 const struct pump *pump, struct process_times *times)
{
	if (!run->iterations && run->launch->runs_once)
		run->iterations = run->plan.wanted.iterations;
	if (run->iterations)
		return run_batch(run, worker, run->iterations, pump, times);
	return find_horizon(run, worker, pump, times);
}

static void add_counters(GArray *totals, const GArray *more)
{
	if (!totals->len) {
		g_array_append_vals(totals, more->data, more->len);
		return;
	}
	for (guint i = 0; i < more->len; i++) {
		struct counter *total = &g_array_index(totals, struct counter, i);
		const struct counter *part = &g_array_index(more, struct counter, i);
		total->total += part->total;
		total->running = fmin(total->running, part->running);
		total->absence = total->absence ? total->absence : part->absence;
	}
}

static struct error *count_horizon(struct solo_run *run, struct worker *worker, GArray *totals,
				   struct process_times *times)
{
	SCOPED(error) struct error *refused = access_check(NULL);
	if (refused)
		return run_horizon(run, worker, NULL, times);
	g_autoptr(GArray) events = NULL;
	TRY(event_parse_list(NULL, &events));
	SCOPED(counters) struct counters *counters = NULL;
	TRY(counters_open(worker_target(worker), events, false, &counters));
	struct pump pump = counters_pump(counters);
	counters_enable(counters, true);
	TRY(run_horizon(run, worker, &pump, times));
	counters_enable(counters, false);
	g_autoptr(GArray) counted = g_array_new(FALSE, FALSE, sizeof(struct counter));
	TRY(counters_read(counters, counted));
	count_pass_leave_out_untimed(worker, &times->total, counted);
	add_counters(totals, counted);
	return NULL;
}

static struct error *time_horizon(struct solo_run *run, struct worker *worker, GArray *counters,
				  struct process_times *times)
{
	if (!counters)
		return run_horizon(run, worker, NULL, times);
	double before_ns = calibration_read_ns();
	TRY(count_horizon(run, worker, counters, times));
	times->calibration_ns = (before_ns + calibration_read_ns()) / 2;
	return NULL;
}

// Counts would be of the framework's whole process, so there is only a time.
static struct error *run_framework(struct solo_run *run, struct process_times *times)
{
	uint64_t began_ns = clock_now_ns();
	SCOPED(launch) struct launch *launch = launch_copy(run->launch);
	launch->own_ns = own_report_time_each(launch, (double)run->plan.wanted.duration_ns);
	struct solo_run own = *run;
	own.launch = launch;
	SCOPED(worker) struct worker *worker = NULL;
	struct error *err = start(&own, &worker, &times->pace);
	*run = (struct solo_run){ run->launch,
				  run->plan,
				  own.cpus,
				  .own_files = own.own_files,
				  .has_stuck_pages = own.has_stuck_pages,
				  .processed = PROCESSED_UNKNOWN,
				  .pace = times->pace };
	TRY(err);
	TRY(run_batch(run, worker, 1, NULL, times));
	run->iterations = times->total.iterations;
	run->life_ns = (double)(clock_now_ns() - began_ns);
	times->peak_rss_bytes = times->calibration_ns = NAN;
	return worker_finish(worker);
}

static struct error *run_process(struct solo_run *run, GArray *counters,
				 struct process_times *times)
{
	uint64_t began_ns = clock_now_ns();
	bool is_first = !run->iterations;
	*times = (struct process_times){ 0 };
	if (program_is_framework(run->launch->bench_case->program))
		return run_framework(run, times);
	SCOPED(worker) struct worker *worker = NULL;
	TRY(start(run, &worker, &times->pace));
	if (is_first && run->shares_machine && CPU_COUNT(&run->cpus) > 1)
		return worker_finish(worker);
	if (!solo_run_is_alone(run))
		times->wanted_ns = -worker_wanted_cpu_ns(worker);
	cpus_join(&run->cpus);
	struct error *err = time_horizon(run, worker, counters, times);
	cpus_avoid(NULL);
	TRY(err);
	if (!solo_run_is_alone(run))
		times->wanted_ns += worker_wanted_cpu_ns(worker);
	if (is_first)
		run->writes_files = shared_files_are_written(worker);
	TRY(worker_finish(worker));
	run->processed = worker_processed(worker);
	times->peak_rss_bytes = worker_peak_rss_bytes(worker);
	run->life_ns = (double)(clock_now_ns() - began_ns);
	return NULL;
}

struct error *solo_run_process(struct solo_run *run, GArray *counters, struct process_times *times)
{
	bool is_first = !run->iterations;
	TRY(run_process(run, counters, times));
	if (!is_first || run->launch->bench_case->program->cpus != CPUS_AUTO ||
	    !pace_meet_collector(&run->pace, &times->total) || run->confines_runtime)
		return NULL;
	// That was the time of another program, so it starts again with all its CPUs.
	run->iterations = 0;
	if (counters)
		g_array_set_size(counters, 0);
	return run_process(run, counters, times);
}
