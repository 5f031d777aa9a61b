#include "stats/sharing_check.h"

#include "base/error.h"
#include "stats/distribution.h"
#include "stats/location.h"
#include "stats/paired_change.h"

// That a gap is taken for a doubt by chance. A doubt only costs a pair.
#define DOUBT_ERROR 0.05
// A machine's speed moves by less.
#define MOST_COST_RATIO 2

// Logarithms, for each pair.
struct logs {
	double *ratios, *bases;
	size_t count;
};

static void logs_cleanup(struct logs *logs)
{
	g_free(logs->ratios);
	g_free(logs->bases);
}

// Of the horizon, or with PAIR_SHORT of every start. A count may be 0, so 1 is added to those.
static struct logs logs_of(struct pair_list pairs, enum pair_kind kind, bool is_shared)
{
	struct logs logs = { g_new(double, pairs.count), g_new(double, pairs.count), 0 };
	double least = kind == PAIR_ALONE;
	for (const struct pair_figures *pair = pairs.all; pair < pairs.all + pairs.count; pair++) {
		if (pair->is_shared != is_shared ||
		    (kind == PAIR_SHORT ? pair->kind == PAIR_ALONE : pair->kind != kind))
			continue;
		const double *costs = kind == PAIR_SHORT ? pair->start_cost : pair->cost;
		logs.bases[logs.count] = log(costs[BASE] + least);
		logs.ratios[logs.count++] = log((costs[HEAD] + least) / (costs[BASE] + least));
	}
	return logs;
}

static enum sharing_check check_of(struct pair_list pairs, enum pair_kind kind, double threshold,
				   bool either_way)
{
	SCOPED(logs) struct logs own = logs_of(pairs, kind, false);
	SCOPED(logs) struct logs shared = logs_of(pairs, kind, true);
	if (!own.count || shared.count < 2)
		return SHARING_IS_SOUND;
	double of_own = location_mean(own.ratios, own.count);
	double of_shared = location_mean(shared.ratios, shared.count);
	double noise = distribution_student(DOUBT_ERROR / 2, shared.count - 1) *
		       sqrt(location_variance(shared.ratios, shared.count) *
			    (1 / (double)own.count + 1 / (double)shared.count));
	double gaps = fabs(of_own - of_shared) / fmax(noise, threshold / 2);
	if (!either_way && of_own <= fmax(of_shared, log1p(threshold)))
		gaps = 0;
	if (fabs(location_median(own.bases, own.count) -
		 location_median(shared.bases, shared.count)) > log(MOST_COST_RATIO))
		gaps = INFINITY;
	if (!(gaps > 1))
		return SHARING_IS_SOUND;
	// A narrow gap must last for longer.
	return own.count < (gaps > 2 ? 1 : 2) * (size_t)FEWEST_PAIRS ? SHARING_IS_IN_DOUBT
								     : SHARING_MISLEADS;
}

enum sharing_check sharing_check_of(struct pair_list pairs, enum pair_kind kind, double threshold,
				    bool either_way)
{
	enum sharing_check of_whole = check_of(pairs, kind, threshold, either_way);
	if (!pair_list_count(pairs, PAIR_SHORT))
		return of_whole;
	enum sharing_check of_start = check_of(pairs, PAIR_SHORT, threshold, either_way);
	return MAX(of_whole, of_start);
}
