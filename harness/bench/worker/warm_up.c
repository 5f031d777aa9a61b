#include "bench/worker/warm_up.h"

#include "base/clock.h"
#include "base/quantity.h"
#include "bench/worker/batch.h"
#include "bench/worker/tier_up.h"
#include "probe/other_load.h"
#include "probe/process.h"
#include "runtime/runtime.h"

#include <math.h>

#define MOST_GROWTH 10
#define LOOK_NS (20 * NS_PER_MS)
#define MOST_LOOKS 4
#define SET_UP_MARGIN 2
#define DELETED_ITERATIONS 100000000
// A lone thread's running and waiting add up to 1 at most; the margin is for reading them.
#define PARALLEL_DEMAND 1.15

static uint64_t next_size(const struct batch *last, double duration_ns)
{
	uint64_t wanted = batch_iterations(batch_pace_ns(last), duration_ns);
	return MIN(wanted, last->iterations * MOST_GROWTH);
}

static struct error *check_not_deleted(const struct worker *worker, const struct batch *batch)
{
	if (batch->iterations < DELETED_ITERATIONS || batch_pace_ns(batch) >= DELETED_NS_PER_OP)
		return NULL;
	struct error *err = error_new(
		FAULT_MEASURE, "the compiler deleted the measured loop: %s iterations took %s",
		quantity_count((double)batch->iterations).text,
		quantity_duration(batch->elapsed_ns).text);
	// A suite may have such a benchmark on purpose, to show that something costs nothing.
	err->is_skip = worker_launch(worker)->bench_case->program->is_of_suite;
	if (err->is_skip)
		return error_wrap(err, "skipped");
	return error_hint(
		err, "inside the loop, pass its input through HP_HIDE and its result to HP_KEEP");
}

static bool wanted_several_cpus(const struct batch *all, const struct batch *last,
				bool has_children, bool is_host_busy, struct process_usage before,
				struct process_usage after, uint64_t window_ns)
{
	// On a busy machine, a second thread may get no CPU for the whole of one batch.
	if (!has_children && !batch_used_other_threads(all) && !batch_used_other_threads(last))
		return false;
	// A thread that has ended takes the record of its waiting with it.
	double ended_ns = (double)after.ended_threads_ns - (double)before.ended_threads_ns;
	if (is_host_busy && ended_ns > (double)(after.cpu_ns - before.cpu_ns) / 2)
		return true;
	// Waiting for a CPU counts as wanting one, so that a busy machine hides no second thread.
	double demand_ns = (double)(after.cpu_ns + after.waiting_ns) -
			   (double)(before.cpu_ns + before.waiting_ns);
	// The time of children that have ended is rounded, twice, to a tick; but not in a batch.
	if (after.reaped_ns > before.reaped_ns)
		demand_ns -= 2 * (double)process_tick_ns();
	return demand_ns > PARALLEL_DEMAND * (double)window_ns ||
	       last->cpu_ns > PARALLEL_DEMAND * last->elapsed_ns;
}

struct error *warm_up_from(struct worker *worker, uint64_t size, uint64_t least_ns,
			   struct pace *pace)
{
	struct probe_target target = worker_target(worker);
	struct process_usage before = process_total_usage(target.pid);
	bool is_host_busy = other_load_is_running(target.pid);
	uint64_t start_ns = clock_now_ns();
	double batch_ns = (double)least_ns / 4;
	struct batch batch, all = { 0 };
	for (;;) {
		TRY(worker_run(worker, size, NULL, &batch));
		batch_sum(&all, &batch);
		if (!target.is_launcher)
			TRY(check_not_deleted(worker, &batch));
		// A slow first iteration, or a stall, must not end it on a batch that is too small.
		bool is_sized = batch_whole_ns(&batch) >= batch_ns / 2 || target.is_launcher ||
				worker_launch(worker)->runs_once;
		if (is_sized && clock_now_ns() - start_ns >= least_ns)
			break;
		if (!worker_launch(worker)->runs_once)
			size = next_size(&batch, batch_ns);
	}
	uint64_t window_ns = clock_now_ns() - start_ns;
	struct process_usage after = process_total_usage(target.pid);
	is_host_busy |= other_load_is_running(target.pid);
	g_autoptr(GArray) tree = process_with_descendants(target.pid);
	bool is_serial = batch.serial > 0 && tree->len == 1 && after.reaped_ns == before.reaped_ns;
	*pace = (struct pace){
		.ns_per_op = (batch_time_ns(&batch, batch.cpu_ns <= batch.elapsed_ns) +
			      batch.untimed_ns) /
			     (double)batch.iterations,
		.warm_up_ns = (double)window_ns,
		// Even a collector that needs little of another CPU slows the loop on its own.
		.is_parallel =
			is_serial ? all.collections > 0
				  : wanted_several_cpus(&all, &batch, tree->len > 1, is_host_busy,
							before, after, window_ns),
		.is_serial = is_serial,
		.may_collect = is_serial && all.allocated_bytes > 0,
		.has_children = tree->len > 1,
	};
	return NULL;
}

// A runtime's own threads work in bursts, so the operation is parallel only if it always seems so.
static struct error *look_at_steady(struct worker *worker, struct pace *pace)
{
	struct pace warm = *pace;
	pace->is_parallel = true;
	for (int look = 0; look < MOST_LOOKS && pace->is_parallel; look++) {
		TRY(warm_up_from(worker, batch_iterations(warm.ns_per_op, LOOK_NS / 4.0), LOOK_NS,
				 pace));
		warm.warm_up_ns += pace->warm_up_ns;
	}
	pace->warm_up_ns = warm.warm_up_ns;
	pace->is_unsteady = warm.is_unsteady;
	return NULL;
}

struct error *warm_up_together(struct worker *const *workers, int count, struct pace *paces,
			       int *at_fault)
{
	g_autofree struct tier_up *progress = g_new0(struct tier_up, count);
	for (*at_fault = 0; *at_fault < count; ++*at_fault)
		TRY(tier_up_begin(workers[*at_fault], &progress[*at_fault]));
	// One that is ready goes on with the rest, so that all have had the same past. None waits
	// for its compilers, which would then see another profile and make other code.
	for (bool are_over = false; !are_over;) {
		are_over = true;
		for (*at_fault = 0; *at_fault < count; ++*at_fault) {
			TRY(tier_up_step(&progress[*at_fault]));
			are_over &= progress[*at_fault].is_over;
		}
	}
	for (*at_fault = 0; *at_fault < count; ++*at_fault) {
		const struct tier_up *one = &progress[*at_fault];
		paces[*at_fault] =
			(struct pace){ .ns_per_op = one->whole_ns_per_op,
				       .warm_up_ns = (double)(clock_now_ns() - one->began_ns),
				       .is_unsteady = one->is_unsteady };
	}
	return NULL;
}

bool pace_meet_collector(struct pace *pace, const struct batch *total)
{
	if (pace->is_parallel || !pace->is_serial)
		return false;
	pace->is_parallel = total->collections > 0 &&
			    total->cpu_ns + total->waited_ns > PARALLEL_DEMAND * total->elapsed_ns;
	return pace->is_parallel;
}

void pace_describe(const struct pace *pace, struct measurement *measurement)
{
	measurement->warm_up_ns = fmax(measurement->warm_up_ns, pace->warm_up_ns);
	measurement->is_unsteady |= pace->is_unsteady;
}

struct error *warm_up(struct worker *worker, uint64_t least_ns, struct pace *pace)
{
	int at_fault;
	if (!runtime_warms_slowly(worker_launch(worker)->bench_case->program))
		return warm_up_from(worker, 1, least_ns, pace);
	TRY(warm_up_together(&worker, 1, pace, &at_fault));
	return look_at_steady(worker, pace);
}

struct error *warm_up_size_run(struct worker *worker, double duration_ns, uint64_t *iterations)
{
	struct batch batch;
	double set_up_ns = NAN;
	for (*iterations = 1; *iterations < QUANTITY_MOST_COUNT;) {
		TRY(worker_run(worker, *iterations, NULL, &batch));
		if (!worker_target(worker).is_launcher)
			TRY(check_not_deleted(worker, &batch));
		// Untimed work that a run of one has too does not grow with the iterations.
		set_up_ns = isnan(set_up_ns) ? SET_UP_MARGIN * batch.untimed_ns : set_up_ns;
		batch.untimed_ns = fmax(batch.untimed_ns - set_up_ns, 0);
		*iterations = next_size(&batch, duration_ns);
		if (batch_whole_ns(&batch) >= duration_ns / 4)
			return NULL;
	}
	return error_hint(error_new(FAULT_MEASURE,
				    "the command takes no longer for %s iterations than for 1",
				    quantity_count(QUANTITY_MOST_COUNT).text),
			  "check that it uses its {iterations}, or type a number of iterations");
}
