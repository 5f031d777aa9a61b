#include "stats/layouts.h"

#include "stats/location.h"

#define FEWEST_TO_ALIGN 3

// NAN for a pair of the other sort.
static double log_ratio(const struct pair_figures *pair, bool of_alone)
{
	const double *costs = of_alone ? pair->cost : pair->start_cost;
	return (pair->kind == PAIR_ALONE) == of_alone ? log(costs[HEAD] / costs[BASE]) : NAN;
}

struct layout_sums {
	double pairs, logs, squares, costs[SIDES];
};

struct layout_spread layout_spread_of(struct pair_list pairs, bool of_alone)
{
	struct layout_spread spread = { .least = NAN, .most = NAN };
	unsigned last = 0;
	for (size_t i = 0; i < pairs.count; i++)
		last = MAX(last, pairs.all[i].layout);
	if (!last)
		return spread;
	g_autofree struct layout_sums *sums = g_new0(struct layout_sums, last + 1);
	for (const struct pair_figures *pair = pairs.all; pair < pairs.all + pairs.count; pair++) {
		if (isnan(log_ratio(pair, of_alone)))
			continue;
		spread.pairs++;
		sums[pair->layout].pairs++;
		sums[pair->layout].logs += log_ratio(pair, of_alone);
		sums[pair->layout].squares += pow(log_ratio(pair, of_alone), 2);
		for (enum side side = BASE; side < SIDES; side++)
			sums[pair->layout].costs[side] += pair->cost[side];
	}
	g_autofree double *logs = g_new(double, last + 1);
	double squares = 0;
	for (const struct layout_sums *one = sums; one <= sums + last; one++) {
		if (!one->pairs)
			continue;
		logs[spread.count++] = one->logs / one->pairs;
		squares += one->squares - one->logs * one->logs / one->pairs;
		spread.least = fmin(spread.least, one->costs[HEAD] / one->costs[BASE] - 1);
		spread.most = fmax(spread.most, one->costs[HEAD] / one->costs[BASE] - 1);
	}
	spread.variance = spread.count > 1 ? location_variance(logs, spread.count) : NAN;
	double count = (double)spread.count, all = (double)spread.pairs;
	spread.noise = all > count ? squares / (all - count) * count / all : NAN;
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
