#include "stats/turn_check.h"

#include "stats/location.h"
#include "stats/paired_change.h"

// A symptom is believed once this many pairs that ran alone have not cleared it.
#define PAIRS_FOR_A_FAULT 4
#define NOISE_ALLOWED 3 // standard deviations
// The share of a change by which turns may well be off, mostly through the caches that they share.
#define USUAL_BIAS (1.0 / 3)
#define NOTABLE_SLEEP 0.03
#define STRAY_SLEEPS 2
#define SLEEPS_GROWTH 4
// The chance outside one standard error.
#define ONE_DEVIATION 0.32

// A timer shows after the gaps of two pairs in a row.
static void check_clocks(struct pair_list pairs, double notable, struct turn_check *check)
{
	double before = 0, last = 0;
	FOR_PAIRS(pair, pairs, PAIR_LONG) {
		if (!pair->had_gaps)
			continue;
		before = last;
		last = fabs(pair->clock_bias) > notable ? pair->clock_bias : 0;
	}
	if (before * last > 0) {
		check->fault = TURNS_FEED_A_TIMER;
		check->clock_bias = (before + last) / 2;
	} else if (last && !before) {
		check->wants = PAIR_LONG;
	}
}

// Of the logarithm of BASE's time, of HEAD's, and of their ratio, between the pairs in turns.
static void find_deviations(struct pair_list pairs, double deviations[SIDES + 1])
{
	g_autofree double *logs = g_new(double, pairs.count);
	for (int which = 0; which <= SIDES; which++) {
		size_t count = 0;
		for (size_t i = 0; i < pairs.count; i++) {
			const double *costs = pairs.all[i].start_cost;
			if (pairs.all[i].kind != PAIR_ALONE)
				logs[count++] = log(which < SIDES ? costs[which]
								  : costs[HEAD] / costs[BASE]);
		}
		deviations[which] = count > 1 ? sqrt(location_variance(logs, count)) : 0;
	}
}

// How far the pairs that ran alone may lie from the rest by chance: the machine's speed moves,
// which shows on both sides, and pairs differ by luck.
static double noise_alone(struct pair_list pairs)
{
	double deviations[SIDES + 1];
	find_deviations(pairs, deviations);
	return NOISE_ALLOWED * hypot(fmin(deviations[BASE], deviations[HEAD]), deviations[SIDES]) /
	       sqrt((double)pair_list_count(pairs, PAIR_ALONE));
}

// On the scale of logarithms. One pair may have met a slow spell of the machine, which moves their
// mean; and few processes may pay a cost, which their median misses. So both must show a gap.
static double sure_gap(struct pair_list pairs, double of_mean, double change)
{
	g_autofree double *logs = g_new(double, pairs.count);
	size_t count = 0;
	FOR_PAIRS(pair, pairs, PAIR_ALONE)
		logs[count++] = log(pair->cost[HEAD] / pair->cost[BASE]);
	double of_median = count ? location_median(logs, count) - log1p(change) : of_mean;
	return of_mean * of_median < 0 ? 0
				       : copysign(fmin(fabs(of_mean), fabs(of_median)), of_mean);
}

// A rate limit refills while the other side runs. On a busy machine a program reaches its limit
// only in the quiet moments, which the number of its sleeps still shows.
static bool sleeps_more_alone(struct pair_list pairs, double noise)
{
	const struct pair_figures *alone = NULL, *in_turns = NULL;
	FOR_PAIRS(pair, pairs, PAIR_ALONE)
		alone = pair;
	FOR_PAIRS(pair, pairs, PAIR_LONG)
		in_turns = pair;
	bool does = false;
	for (enum side side = BASE; side < SIDES && alone && in_turns; side++)
		does |= alone->asleep[side] >
				NOTABLE_SLEEP + (1 + noise) * in_turns->asleep[side] ||
			alone->sleeps[side] > STRAY_SLEEPS + SLEEPS_GROWTH * in_turns->sleeps[side];
	return does;
}

// Over its own processes of that kind.
static double median_cost(struct pair_list pairs, enum pair_kind kind, enum side side)
{
	g_autofree double *costs = g_new(double, pairs.count);
	size_t count = 0;
	FOR_PAIRS(pair, pairs, kind)
		if (!pair->is_shared)
			costs[count++] = pair->cost[side];
	return count ? location_median(costs, count) : NAN;
}

// What turns and other lanes cost both sides alike, such as refilling a cache, dilutes a change.
static double dilution_of(struct pair_list pairs)
{
	double times[SIDES];
	for (enum side side = BASE; side < SIDES; side++)
		times[side] =
			median_cost(pairs, PAIR_LONG, side) / median_cost(pairs, PAIR_ALONE, side);
	double least = fmin(times[BASE], times[HEAD]);
	return least > 1 + USUAL_BIAS ? least : 1;
}

// Running alone takes the whole machine, which only a suspect is worth.
static void check_dilution(struct pair_list pairs, struct turn_check *check)
{
	size_t longs = pair_list_count(pairs, PAIR_LONG),
	       alone = pair_list_count(pairs, PAIR_ALONE);
	if (MIN(longs, alone) >= PAIRS_FOR_A_FAULT)
		check->fault = TURNS_SLOW_BOTH_SIDES;
	else
		check->wants = longs < alone ? PAIR_LONG : PAIR_ALONE;
}

struct turn_check turn_check_of(struct pair_list pairs, double change, double threshold,
				bool is_suspect)
{
	struct turn_check check = {
		.wants = PAIR_NONE, .change = change, .bias = 1, .dilution = dilution_of(pairs)
	};
	double size = fabs(log1p(change)), noise = noise_alone(pairs);
	check_clocks(pairs, fmax(threshold, USUAL_BIAS * size) / 4, &check);
	if (check.fault)
		return check;

	struct interval alone = paired_change_of(pairs, PAIR_ALONE, ONE_DEVIATION).change;
	double gap = log1p(alone.value) - log1p(change);
	// Pairs that run alone are noisy, so they count by their precision (Efron and Morris,
	// Journal of the American Statistical Association 68, 1973).
	double expected = pow(USUAL_BIAS * size, 2);
	double error = pow(log1p(alone.high) - log1p(alone.value), 2);
	if (expected + error > 0)
		check.bias = exp(gap * expected / (expected + error));

	gap = sure_gap(pairs, gap, change);
	// That share of the change itself. The same share of its logarithm would let a large one be
	// off many times over.
	double tolerated = log1p(-USUAL_BIAS * expm1(-size));
	double excess = fabs(gap) - fmax(threshold, tolerated) - noise;
	bool is_paced = sleeps_more_alone(pairs, noise);
	if (pair_list_count(pairs, PAIR_ALONE) < PAIRS_FOR_A_FAULT) {
		check.wants = is_paced || excess > 0 ? PAIR_ALONE : check.wants;
	} else if (is_paced) {
		check.fault = TURNS_HIDE_SLEEPS;
	} else if (excess > 0) {
		// If those pairs disagree among themselves too, the doubt only widens the interval.
		check.bias = exp(gap);
		if (fabs(gap) > NOISE_ALLOWED * sqrt(error))
			check.fault = TURNS_CHANGE_THE_RATIO;
	}
	if (is_suspect && check.dilution > 1 && !check.fault && check.wants == PAIR_NONE)
		check_dilution(pairs, &check);
	return check;
}
