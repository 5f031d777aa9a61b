// Times alone show false plateaus: code sits in a slow tier until a counter or a compiler thread
// gets round to it. So a worker is warm only after a quiet spell, with no new code, no compiler at
// work, no growth of its heap and no gain in speed.
#include "bench/worker/tier_up.h"

#include "base/clock.h"
#include "bench/worker/batch.h"
#include "runtime/runtime.h"

#include <math.h>

#define BATCH_NS 4e6
#define MOST_GROWTH 4
// They take the binding's own methods through their tiers early, and show it an empty loop.
#define EMPTY_BATCHES 100
// .NET promotes a method after 30 calls.
#define QUIET_CALLS 35
// In the runtime's quiet spells: the longest that is waited for a number of calls. Whatever takes
// the time in so slow an operation is called often, or is a loop that is compiled while it runs.
#define LONGEST_QUIET 10
#define LONGEST_PROMOTION 20
// From then on, what is compiled is seldom called. It counts if it takes this share of the time.
#define NOTABLE_COMPILING 0.02
#define NOTABLE_GAIN 0.85
#define FEWEST_STEPS 3
// Until a heap has been round once, each new page of it costs a fault, and a collector may enlarge
// it several times. From this rate on that shows. A leak never ends, though.
#define NOTABLE_BYTES_PER_NS 0.05
#define LONGEST_HEAP_GROWTH 15 // quiet spells

static enum runtime runtime_in(const struct tier_up *progress)
{
	return runtime_of(worker_launch(progress->worker)->bench_case->program);
}

struct error *tier_up_begin(struct worker *worker, struct tier_up *progress)
{
	*progress = (struct tier_up){ .worker = worker, .size = 1, .began_ns = clock_now_ns() };
	struct batch batch;
	bool only_interprets = runtime_specs[runtime_in(progress)]->only_interprets;
	for (int i = 0; i < (only_interprets ? 1 : EMPTY_BATCHES); i++)
		TRY(worker_run(worker, 0, NULL, &batch));
	return NULL;
}

static double calls_in(const struct tier_up *progress, const struct batch *batches)
{
	return (double)batches->iterations / (double)worker_batch_size(progress->worker, 1);
}

static bool has_new_code(const struct tier_up *progress, const struct batch *last,
			 double compiler_ns)
{
	const struct runtime_spec *spec = runtime_specs[runtime_in(progress)];
	double busy_ns = batch_whole_ns(&progress->all);
	if (!spec->last_tier_calls || (calls_in(progress, &progress->all) < spec->last_tier_calls &&
				       busy_ns < LONGEST_PROMOTION * (double)spec->quiet_ns))
		return last->compiled > 0;
	return compiler_ns - progress->compiler_ns > NOTABLE_COMPILING * busy_ns;
}

static bool has_new_heap(const struct tier_up *progress, const struct batch *last,
			 double peak_bytes)
{
	double quiet_ns = (double)runtime_specs[runtime_in(progress)]->quiet_ns;
	return last->allocated_bytes > NOTABLE_BYTES_PER_NS * last->elapsed_ns &&
	       peak_bytes - progress->peak_bytes >
		       NOTABLE_BYTES_PER_NS * fmax(progress->quiet.elapsed_ns, quiet_ns) &&
	       batch_whole_ns(&progress->all) < LONGEST_HEAP_GROWTH * quiet_ns;
}

// How much of a quiet spell has passed.
static double quiet_share(const struct tier_up *progress)
{
	double spells = batch_whole_ns(&progress->quiet) /
			(double)runtime_specs[runtime_in(progress)]->quiet_ns;
	return fmax(fmin(spells, calls_in(progress, &progress->quiet) / QUIET_CALLS),
		    spells / LONGEST_QUIET);
}

struct error *tier_up_step(struct tier_up *progress)
{
	struct batch batch;
	TRY(worker_run(progress->worker, progress->size, NULL, &batch));
	double ns_per_op =
		batch_time_ns(&batch, batch.cpu_ns <= batch.elapsed_ns) / (double)batch.iterations;
	progress->whole_ns_per_op = ns_per_op + batch.untimed_ns / (double)batch.iterations;
	progress->size = MIN(batch_iterations(progress->whole_ns_per_op, BATCH_NS),
			     progress->size * MOST_GROWTH);
	batch_sum(&progress->all, &batch);
	batch_sum(&progress->quiet, &batch);

	const struct compilers *compilers = worker_read_compilers(progress->worker);
	double peak_bytes = worker_read_peak_rss_bytes(progress->worker);
	if (has_new_code(progress, &batch, compilers->cpu_ns) ||
	    has_new_heap(progress, &batch, peak_bytes) ||
	    ns_per_op < NOTABLE_GAIN * progress->best_ns_per_op || !progress->best_ns_per_op) {
		progress->quiet = (struct batch){ 0 };
		progress->compiler_ns = compilers->cpu_ns;
		progress->peak_bytes = peak_bytes;
		progress->best_ns_per_op = ns_per_op;
	}
	// The first batches may be mostly noise, so the mark to beat settles over a few.
	if (quiet_share(progress) < 0.5)
		progress->best_ns_per_op = fmin(progress->best_ns_per_op, ns_per_op);
	bool is_quiet = quiet_share(progress) >= 1 && !compilers->are_running;
	// A slow operation needs a few calls, however long they take.
	progress->is_unsteady = !is_quiet && ++progress->steps > FEWEST_STEPS &&
				clock_now_ns() - progress->began_ns >= TIER_UP_LONGEST_NS;
	progress->is_over = is_quiet || progress->is_unsteady;
	return NULL;
}
