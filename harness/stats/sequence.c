// The chance of error is spent over looks that are fixed in advance (Lan and DeMets, Biometrika
// 70, 1983), which makes the intervals repeated confidence intervals (Jennison and Turnbull,
// Journal of the Royal Statistical Society B 51, 1989). Bonferroni's inequality joins them.
#include "stats/sequence.h"

#include "stats/location.h"

#define LAST_LOOK_SHARE 0.5

// The share of the error that is spent after this many pairs; 0 between looks.
static double early_share(enum first_look first, size_t pairs)
{
	size_t look_pairs = first;
	int look = 0;
	for (; look_pairs < pairs; look++)
		look_pairs += (look_pairs * 2 + 2) / 5; // 40% more, rounded
	// 1/4, 3/20, 1/10, ...: these add up to 1, and fall slowly enough to leave late looks some.
	return look_pairs == pairs ? (1 - LAST_LOOK_SHARE) * 3 / ((look + 3) * (look + 4)) : 0;
}

bool sequence_is_look(enum first_look first, size_t pairs)
{
	return early_share(first, pairs) > 0;
}

struct interval sequence_interval(enum first_look first, const double *log_ratios, size_t pairs,
				  size_t cases, bool is_last)
{
	double share = is_last ? LAST_LOOK_SHARE : early_share(first, pairs);
	struct interval logs = location_interval(log_ratios, pairs,
						 LOCATION_ERROR * share / (double)MAX(cases, 1));
	return (struct interval){ expm1(logs.value), expm1(logs.low), expm1(logs.high) };
}

enum verdict sequence_verdict(struct interval change, double threshold)
{
	if (change.low > threshold)
		return VERDICT_SLOWER;
	if (change.high < -threshold)
		return VERDICT_FASTER;
	if (change.low >= -threshold && change.high <= threshold)
		return VERDICT_SAME;
	return VERDICT_INCONCLUSIVE;
}
