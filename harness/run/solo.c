#include "run/solo.h"

#include "base/clock.h"
#include "probe/access.h"
#include "probe/event.h"
#include "probe/gauge.h"
#include "run/batch.h"
#include "run/count_pass.h"
#include "run/cpus.h"
#include "run/fresh_pages.h"
#include "run/runtime.h"
#include "stats/estimate.h"

#include <math.h>

#define FIRST_WARM_UP_NS (20 * NS_PER_MS)
#define LATER_WARM_UP_NS (5 * NS_PER_MS)

static struct error *start(struct solo *solo, struct worker **worker, struct pace *pace)
{
	const struct program *program = solo->launch->bench_case->program;
	bool is_first = !CPU_COUNT(&solo->cpus);
	// A runtime sizes itself by the CPUs that it starts on, and compiles on the spare ones.
	cpu_set_t cpus = solo->cpus;
	if (is_first || runtime_warms_slowly(program))
		TRY(cpus_declared(program, &cpus));
	TRY(worker_start(solo->launch, (struct worker_options){ .cpus = &cpus }, worker));
	if (is_first) {
		TRY(warm_up_for_turns(*worker, FIRST_WARM_UP_NS, pace));
		solo->pace = *pace;
		bool is_pinned = program->cpus == CPUS_AUTO && !pace->is_parallel;
		solo->cpus = is_pinned ? cpus_current(*worker) : cpus;
	} else if (!program->is_command) {
		TRY(warm_up(*worker, LATER_WARM_UP_NS, pace));
	}
	if (!CPU_EQUAL(&cpus, &solo->cpus))
		cpus_confine(*worker, &solo->cpus);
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

struct error *solo_run_process(struct solo *solo, double duration_ns,
			       struct measurement *measurement)
{
	SCOPED(worker) struct worker *worker = NULL;
	struct pace pace = { .warm_up_ns = NAN };
	if (!solo->own_files)
		solo->own_files = fresh_pages_files(&solo->launch, 1);
	fresh_pages_reload(solo->own_files);
	TRY(start(solo, &worker, &pace));
	fresh_pages_copy(worker);
	pace_describe(&pace, measurement);
	uint64_t iterations = solo->launch->runs_once
				      ? solo->pace.run_size
				      : pace_iterations(solo->pace.ns_per_op, duration_ns);
	struct batch batch;
	cpus_join(&solo->cpus);
	double gauge_ns = gauge_read_ns();
	struct error *err = run_batch(worker, iterations, &batch, measurement->counters);
	gauge_ns = (gauge_ns + gauge_read_ns()) / 2;
	cpus_avoid(NULL);
	TRY(err);
	TRY(worker_finish(worker));

	measurement->cpus = CPU_COUNT(&solo->cpus);
	bool is_alone = measurement->cpus == 1 && !solo->pace.has_children;
	double ns_per_op = batch_time_ns(&batch, is_alone) / (double)iterations;
	solo->includes_others |= !batch_time_is_own(&batch, is_alone);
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

void solo_cleanup(struct solo *solo)
{
	g_clear_pointer(&solo->own_files, g_ptr_array_unref);
}
