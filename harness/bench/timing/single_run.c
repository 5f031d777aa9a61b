#include "bench/timing/single_run.h"

#include "base/clock.h"
#include "bench/passes/count_pass.h"
#include "bench/timing/fresh_pages.h"
#include "bench/worker/batch.h"
#include "bench/worker/cpus.h"
#include "probe/access.h"
#include "probe/calibration.h"
#include "probe/event.h"
#include "runtime/runtime.h"
#include "stats/estimate.h"

#include <math.h>

#define FIRST_WARM_UP_NS (20 * NS_PER_MS)
#define LATER_WARM_UP_NS (5 * NS_PER_MS)

static struct error *start(struct single_run *run, struct worker **worker, struct pace *pace)
{
	const struct program *program = run->launch->bench_case->program;
	bool is_first = !CPU_COUNT(&run->cpus);
	// A runtime sizes itself by the CPUs that it starts on, and compiles on the spare ones.
	cpu_set_t cpus = run->cpus;
	if (is_first || runtime_warms_slowly(program))
		TRY(cpus_declared(program, &cpus));
	TRY(worker_start(run->launch, (struct worker_options){ .cpus = &cpus }, worker));
	if (is_first) {
		TRY(warm_up_for_turns(*worker, FIRST_WARM_UP_NS, pace));
		run->pace = *pace;
		bool is_pinned = program->cpus == CPUS_AUTO && !pace->is_parallel;
		run->cpus = is_pinned ? cpus_current(*worker) : cpus;
	} else if (!program->is_command) {
		TRY(warm_up(*worker, LATER_WARM_UP_NS, pace));
	}
	if (!CPU_EQUAL(&cpus, &run->cpus))
		cpus_confine(*worker, &run->cpus);
	return NULL;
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

static struct error *run_batch(struct worker *worker, uint64_t iterations, struct batch *batch,
			       GArray *totals)
{
	SCOPED(error) struct error *refused = access_check(NULL);
	if (refused)
		return worker_run(worker, iterations, NULL, batch);
	g_autoptr(GArray) events = NULL;
	TRY(event_parse_list(NULL, &events));
	g_autoptr(GArray) counted = g_array_new(FALSE, FALSE, sizeof(struct counter));
	TRY(count_batch(worker, iterations, events, batch, counted));
	add_counters(totals, counted);
	return NULL;
}

struct error *single_run_process(struct single_run *run, double duration_ns,
				 struct measurement *measurement)
{
	SCOPED(worker) struct worker *worker = NULL;
	struct pace pace = { .warm_up_ns = NAN };
	if (!run->own_files)
		run->own_files = fresh_pages_files(&run->launch, 1);
	fresh_pages_reload(run->own_files);
	TRY(start(run, &worker, &pace));
	fresh_pages_copy(worker);
	pace_describe(&pace, measurement);
	uint64_t iterations = run->launch->runs_once
				      ? run->pace.run_size
				      : batch_iterations(run->pace.ns_per_op, duration_ns);
	struct batch batch;
	cpus_join(&run->cpus);
	double gauge_ns = calibration_read_ns();
	struct error *err = run_batch(worker, iterations, &batch, measurement->counters);
	gauge_ns = (gauge_ns + calibration_read_ns()) / 2;
	cpus_avoid(NULL);
	TRY(err);
	TRY(worker_finish(worker));

	measurement->cpus = CPU_COUNT(&run->cpus);
	bool is_alone = measurement->cpus == 1 && !run->pace.has_children;
	double ns_per_op = batch_time_ns(&batch, is_alone) / (double)iterations;
	run->includes_others |= !batch_time_is_own(&batch, is_alone);
	GArray *figures = g_array_append_val(measurement->process_ns_per_op, ns_per_op);
	measurement->gauge_ns =
		(fmax(measurement->gauge_ns, 0) * (figures->len - 1) + gauge_ns) / figures->len;
	struct interval level = estimate_level((const double *)figures->data, figures->len);
	measurement->ns_per_op = level.value;
	measurement->ns_per_op_low = level.low;
	measurement->ns_per_op_high = level.high;
	batch_add(&batch, measurement);
	measurement->peak_rss_bytes =
		fmax(measurement->peak_rss_bytes, worker_peak_rss_bytes(worker));
	return NULL;
}

void single_run_cleanup(struct single_run *run)
{
	g_clear_pointer(&run->own_files, g_ptr_array_unref);
}
