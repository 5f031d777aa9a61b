#include "stats/layouts.h"

#include "stats/location.h"

#define FEWEST_TO_ALIGN 3

// NAN for a pair of the other sort.
static double log_ratio(const struct pair_figures *pair, bool of_alone)
{
	const double *costs = of_alone ? pair->cost : pair->start_cost;
	return (pair->kind == PAIR_ALONE) == of_alone ? log(costs[HEAD] / costs[BASE]) : NAN;
}

struct layout_spread layout_spread_of(struct pair_list pairs, bool of_alone)
{
	struct layout_spread spread = { .least = NAN, .most = NAN };
	unsigned last = 0;
	for (size_t i = 0; i < pairs.count; i++)
		last = MAX(last, pairs.all[i].layout);
	if (!last)
		return spread;
	g_autofree double *sums = g_new0(double, last + 1), *counts = g_new0(double, last + 1);
	for (size_t i = 0; i < pairs.count; i++) {
		double one = log_ratio(&pairs.all[i], of_alone);
		if (!isnan(one)) {
			sums[pairs.all[i].layout] += one;
			counts[pairs.all[i].layout]++;
			spread.pairs++;
		}
	}
	for (unsigned layout = 0; layout <= last; layout++) {
		if (!counts[layout])
			continue;
		double mean = sums[spread.count++] = sums[layout] / counts[layout];
		spread.least = fmin(spread.least, expm1(mean));
		spread.most = fmax(spread.most, expm1(mean));
	}
	spread.variance = spread.count > 1 ? location_variance(sums, spread.count) : NAN;
	return spread;
}

static double median_of(const struct pair_figures *pairs, size_t count, bool of_alone,
			bool of_relinked)
{
	g_autofree double *logs = g_new(double, count);
	size_t found = 0;
	for (size_t i = 0; i < count; i++)
		if ((pairs[i].layout > 0) == of_relinked && !isnan(log_ratio(&pairs[i], of_alone)))
			logs[found++] = log_ratio(&pairs[i], of_alone);
	return found < FEWEST_TO_ALIGN ? NAN : location_median(logs, found);
}

void layouts_align_own(struct pair_figures *pairs, size_t count, bool by_alone)
{
	double factor = exp(median_of(pairs, count, by_alone, true) -
			    median_of(pairs, count, by_alone, false));
	for (struct pair_figures *pair = pairs; pair < pairs + count && isfinite(factor); pair++) {
		if (pair->layout)
			continue;
		pair->cost[HEAD] *= factor;
		pair->start_cost[HEAD] *= factor;
		pair->idle_cost[HEAD] *= factor;
	}
}
