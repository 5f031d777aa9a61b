#include "run/warm_up.h"

#include "base/clock.h"
#include "base/quantity.h"
#include "probe/process.h"

#include <math.h>

#define MOST_GROWTH 10
// No machine goes round a loop this fast: it is under a tenth of a cycle.
#define DELETED_NS_PER_OP 0.02
#define DELETED_ITERATIONS 100000000
// A lone thread's running and waiting add up to 1 at most; the margin is for reading them.
#define PARALLEL_DEMAND 1.15

uint64_t pace_iterations(double ns_per_op, double duration_ns)
{
	double iterations = round(duration_ns / ns_per_op);
	return (uint64_t)CLAMP(iterations, 1, (double)QUANTITY_MOST_COUNT);
}

static double pace_of(const struct batch *batch)
{
	return MAX(batch->elapsed_ns, 1) / (double)batch->iterations;
}

static uint64_t next_size(const struct batch *last, double duration_ns)
{
	uint64_t wanted = pace_iterations(pace_of(last), duration_ns);
	return MIN(wanted, last->iterations * MOST_GROWTH);
}

static struct error *check_not_deleted(const struct batch *batch)
{
	if (batch->iterations < DELETED_ITERATIONS || pace_of(batch) >= DELETED_NS_PER_OP)
		return NULL;
	return error_hint(
		error_new(FAULT_MEASURE,
			  "the compiler deleted the measured loop: %s iterations took %s",
			  quantity_count((double)batch->iterations).text,
			  quantity_duration(batch->elapsed_ns).text),
		"inside the loop, pass its input through HP_HIDE and its result to HP_KEEP");
}

// Waiting for a CPU counts as wanting one, so that a busy machine does not hide a second thread.
static bool wanted_several_cpus(struct process_usage before, struct process_usage after,
				uint64_t window_ns)
{
	double demand_ns = (double)(after.cpu_ns + after.waiting_ns) -
			   (double)(before.cpu_ns + before.waiting_ns);
	return demand_ns > PARALLEL_DEMAND * (double)window_ns;
}

struct error *warm_up(struct worker *worker, uint64_t least_ns, struct pace *pace)
{
	struct target target = worker_target(worker);
	uint64_t window_start_ns = clock_now_ns();
	struct process_usage before = process_family_usage(target.pid);
	uint64_t start_ns = clock_now_ns();
	double batch_ns = (double)least_ns / 4;
	struct batch batch = { 0 };
	for (uint64_t size = 1;;
	     size = worker_launch(worker)->runs_once ? 1 : next_size(&batch, batch_ns)) {
		TRY(worker_run(worker, size, NULL, &batch));
		TRY(check_not_deleted(&batch));
		// A slow first iteration, or a stall, must not end it on a batch that is too small.
		bool is_sized = batch.elapsed_ns >= batch_ns / 2 || target.is_launcher;
		if (is_sized && clock_now_ns() - start_ns >= least_ns)
			break;
	}
	pace->ns_per_op = pace_of(&batch);
	pace->warm_up_ns = (double)(clock_now_ns() - start_ns);
	struct process_usage after = process_family_usage(target.pid);
	// The time of children that have ended is rounded, twice, to a tick.
	if (after.reaped_ns > before.reaped_ns)
		before.cpu_ns += 2 * process_tick_ns();
	pace->is_parallel = wanted_several_cpus(before, after, clock_now_ns() - window_start_ns);
	return NULL;
}

struct error *warm_up_size_run(struct worker *worker, double duration_ns, uint64_t *iterations)
{
	struct batch batch;
	for (*iterations = 1; *iterations < QUANTITY_MOST_COUNT;) {
		TRY(worker_run(worker, *iterations, NULL, &batch));
		*iterations = next_size(&batch, duration_ns);
		if (batch.elapsed_ns >= duration_ns / 4)
			return NULL;
	}
	return error_hint(error_new(FAULT_MEASURE,
				    "the command takes no longer for %s iterations than for 1",
				    quantity_count(QUANTITY_MOST_COUNT).text),
			  "check that it uses its {iterations}, or type a number of iterations");
}
