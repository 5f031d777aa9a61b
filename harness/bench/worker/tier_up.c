// Times alone show false plateaus: code sits in a slow tier until a counter or a compiler thread
// gets round to it. So a worker is warm only after a quiet spell, with no new code, no compiler at
// work and no gain in speed.
#include "bench/worker/tier_up.h"

#include "base/clock.h"
#include "bench/worker/batch.h"
#include "runtime/runtime.h"

#include <math.h>

#define BATCH_NS 4e6
#define MOST_GROWTH 4
// They take the binding's own methods through their tiers early, and show it an empty loop.
#define EMPTY_BATCHES 100
// .NET promotes a method after 30 calls, and a slow operation may be called once a batch.
#define QUIET_BATCHES 35
#define LONGEST_QUIET_NS (2 * NS_PER_S)
#define NOTABLE_GAIN 0.85
// Until a heap has been round once, each new page of it costs a fault. At this rate that shows.
#define NOTABLE_BYTES_PER_NS 0.05
#define WANTED_COLLECTIONS 2

static enum runtime runtime_in(const struct tier_up *progress)
{
	return runtime_of(worker_launch(progress->worker)->bench_case->program);
}

struct error *tier_up_begin(struct worker *worker, struct tier_up *progress)
{
	*progress = (struct tier_up){ .worker = worker, .size = 1, .began_ns = clock_now_ns() };
	struct batch batch;
	for (int i = 0; i < EMPTY_BATCHES; i++)
		TRY(worker_run(worker, 0, NULL, &batch));
	progress->changed_ns = clock_now_ns();
	return NULL;
}

static bool compiler_is_at_work(const struct tier_up *progress)
{
	return runtime_is_compiling(runtime_in(progress), worker_target(progress->worker).pid);
}

static bool has_been_quiet(const struct tier_up *progress, uint64_t now_ns)
{
	uint64_t quiet_ns = now_ns - progress->changed_ns;
	bool heap_is_new = progress->allocated_bytes > NOTABLE_BYTES_PER_NS * progress->busy_ns &&
			   progress->collections < WANTED_COLLECTIONS;
	return quiet_ns >= LONGEST_QUIET_NS ||
	       (quiet_ns >= runtime_specs[runtime_in(progress)]->quiet_ns &&
		progress->quiet_batches >= QUIET_BATCHES && !heap_is_new);
}

struct error *tier_up_step(struct tier_up *progress)
{
	struct batch batch;
	TRY(worker_run(progress->worker, progress->size, NULL, &batch));
	double ns_per_op =
		batch_time_ns(&batch, batch.cpu_ns <= batch.elapsed_ns) / (double)batch.iterations;
	double whole_ns_per_op = ns_per_op + batch.untimed_ns / (double)batch.iterations;
	progress->size =
		MIN(batch_iterations(whole_ns_per_op, BATCH_NS), progress->size * MOST_GROWTH);
	progress->busy_ns += batch.elapsed_ns;
	progress->allocated_bytes += batch.allocated_bytes;
	progress->collections += batch.collections;

	uint64_t now_ns = clock_now_ns();
	progress->quiet_batches++;
	bool is_quiet = has_been_quiet(progress, now_ns);
	if (batch.compiled > 0 || ns_per_op < NOTABLE_GAIN * progress->best_ns_per_op ||
	    !progress->best_ns_per_op || (is_quiet && compiler_is_at_work(progress))) {
		is_quiet = false;
		progress->changed_ns = now_ns;
		progress->quiet_batches = 0;
		progress->best_ns_per_op = ns_per_op;
	}
	// The first batches may be mostly noise, so the mark to beat settles over a few.
	if (progress->quiet_batches < QUIET_BATCHES / 2)
		progress->best_ns_per_op = fmin(progress->best_ns_per_op, ns_per_op);
	progress->is_unsteady = !is_quiet && now_ns - progress->began_ns >= TIER_UP_LONGEST_NS;
	progress->is_over = is_quiet || progress->is_unsteady;
	return NULL;
}
