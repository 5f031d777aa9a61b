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

uint64_t stretches_overlap(const GArray *stretches, uint64_t from_ns, uint64_t to_ns)
{
	const struct stretch *all = (const struct stretch *)stretches->data;
	size_t low = 0, high = stretches->len;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (all[middle].to_ns <= from_ns)
			low = middle + 1;
		else
			high = middle;
	}
	uint64_t inside_ns = 0;
	for (; low < stretches->len && all[low].from_ns < to_ns; low++) {
		uint64_t start_ns = MAX(all[low].from_ns, from_ns);
		inside_ns += MAX(MIN(all[low].to_ns, to_ns), start_ns) - start_ns;
	}
	return inside_ns;
}
