#include "bench/worker/pauses.h"

#include "bench/worker/batch.h"
#include "stats/location.h"

#include <stdlib.h>

#define WORK_PER_TRIAL 10 // in times what a trial takes
// The clocks of the process and of its thread are read one after the other, and the gap between
// them varies by less than this share of all the reading.
#define CLOCK_GAP_SHARE 0.125

bool pause_cost_wants_trial(const struct pause_cost *cost)
{
	return cost->trials < PAUSE_TRIALS || cost->due_in_ns <= 0;
}

void pause_cost_add_trial(struct pause_cost *cost, const struct batch *trial)
{
	// There is a timed stretch at each end too.
	cost->trials_ns[cost->trials++ % PAUSE_TRIALS] =
		fmin(trial->elapsed_ns, trial->thread_cpu_ns) / (trial->pauses + 1);
	double reading_ns = trial->untimed_ns / fmax(trial->pauses, 1);
	cost->reading_ns = cost->trials > 1 ? fmin(cost->reading_ns, reading_ns) : reading_ns;
	cost->due_in_ns = WORK_PER_TRIAL * PAUSES_IN_TRIAL * fmax(cost->reading_ns, 1);
}

void pause_cost_subtract(struct pause_cost *cost, struct batch *batch)
{
	cost->due_in_ns -= batch_whole_ns(batch);
	if (batch->cpu_ns - batch->thread_cpu_ns <
	    batch->pauses * cost->reading_ns * CLOCK_GAP_SHARE)
		batch->cpu_ns = batch->thread_cpu_ns;
	double each_ns = location_median(cost->trials_ns, MIN(cost->trials, PAUSE_TRIALS));
	double shortest_ns = fmin(batch->elapsed_ns, batch->thread_cpu_ns);
	batch->pause_cost_ns = CLAMP(batch->pauses * each_ns, 0, fmax(shortest_ns - 1, 0));
	batch->elapsed_ns -= batch->pause_cost_ns;
	batch->cpu_ns -= batch->pause_cost_ns;
	batch->thread_cpu_ns -= batch->pause_cost_ns;
	batch->untimed_ns += batch->pause_cost_ns;
}

static int compare_to_stretch(const void *time, const void *element)
{
	uint64_t time_ns = *(const uint64_t *)time;
	const struct stretch *stretch = element;
	return time_ns < stretch->from_ns ? -1 : time_ns > stretch->to_ns;
}

bool stretches_hold(const GArray *stretches, uint64_t time_ns)
{
	return stretches->len && bsearch(&time_ns, stretches->data, stretches->len,
					 sizeof(struct stretch), compare_to_stretch);
}
