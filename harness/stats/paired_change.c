// The ratio estimator, and the regression estimator of double sampling (Cochran, Sampling
// Techniques, 3rd edition, chapters 6 and 12). Both are means, so that a cost which only some
// processes pay counts in full.
#include "stats/paired_change.h"

#include "stats/distribution.h"

// Of the variance between the pairs' starts, the share that is luck which lasts a process's life.
// It is the difference of two uncertain variances, so it is never taken for none or for all.
#define LEAST_LUCK 0.25
#define MOST_LUCK 0.98
// Long pairs or layouts whose variance is this many times their noise have a luck of their own.
#define UNFORESEEN_VARIANCE 3

// Some pairs' costs, over the horizon or over its start.
struct sample {
	struct pair_list pairs;
	unsigned kinds; // a bit for each
	bool is_start;
	double count, means[SIDES];
	double variance; // of one pair's pull
};

static const double *costs_in(const struct sample *sample, const struct pair_figures *pair)
{
	if (!(sample->kinds & 1U << pair->kind))
		return NULL;
	return sample->is_start ? pair->start_cost : pair->cost;
}

// How far a pair pulls the logarithm of the ratio. A side whose mean is 0 has no pull.
static double pull_of(const struct sample *sample, const struct pair_figures *pair)
{
	const double *costs = costs_in(sample, pair), *means = sample->means;
	return (means[HEAD] ? costs[HEAD] / means[HEAD] : 1) -
	       (means[BASE] ? costs[BASE] / means[BASE] : 1);
}

static struct sample sample_of(struct pair_list pairs, unsigned kinds, bool is_start)
{
	struct sample sample = { pairs, kinds, is_start, .count = 0 };
	// A running mean, so that equal counts give exactly their own value.
	for (size_t i = 0; i < pairs.count; i++) {
		const double *costs = costs_in(&sample, &pairs.all[i]);
		sample.count += costs != NULL;
		for (enum side side = BASE; side < SIDES && costs; side++)
			sample.means[side] += (costs[side] - sample.means[side]) / sample.count;
	}
	for (size_t i = 0; i < pairs.count && sample.count > 1; i++)
		if (costs_in(&sample, &pairs.all[i]))
			sample.variance +=
				pow(pull_of(&sample, &pairs.all[i]), 2) / (sample.count - 1);
	return sample;
}

static double ratio_of(const struct sample *sample)
{
	const double *means = sample->means;
	return means[HEAD] == means[BASE] ? 1 : means[HEAD] / means[BASE];
}

// Student's bound on the mean of `count` figures, whose variance is known from `known` figures.
static double reach_of(double variance, double count, double known, double error)
{
	return distribution_student(error / 2, (size_t)known - 1) * sqrt(variance / count);
}

static double plain_reach(const struct sample *sample, double error)
{
	return sample->count < FEWEST_PAIRS
		       ? NAN
		       : reach_of(sample->variance, sample->count, sample->count, error);
}

// Whether one side's count was 0 in every pair, and the other's in none.
static bool is_all_or_nothing(struct pair_list pairs, enum pair_kind kind, double ratio)
{
	bool is = !ratio || isinf(ratio);
	FOR_PAIRS(pair, pairs, kind)
		is &= pair->cost[BASE] != pair->cost[HEAD];
	return is;
}

static struct interval interval_of(double ratio, double reach)
{
	// A count that went to 0 or came from it has no logarithm. Only the other side can vary.
	if (reach >= 1 && (!ratio || isinf(ratio)))
		return (struct interval){ ratio - 1, ratio ? 0 : -1, ratio ? INFINITY : 0 };
	return (struct interval){ ratio - 1, ratio * exp(-reach) - 1, ratio * exp(reach) - 1 };
}

struct spread {
	double squares, freedom;
};

// How far the means of the short pairs lie from their median rounds. That shows the noise of a
// block, and any cost that only some processes meet, late in the block.
static struct spread spread_past_median(struct pair_list pairs)
{
	double count = 0, mean = 0, squares = 0;
	FOR_PAIRS(pair, pairs, PAIR_SHORT) {
		double past = log(pair->cost[HEAD] / pair->cost[BASE]) -
			      log(pair->start_cost[HEAD] / pair->start_cost[BASE]);
		double step = past - mean;
		mean += step / ++count;
		squares += step * (past - mean);
	}
	return (struct spread){ squares, fmax(count - 1, 0) };
}

// A long pair's start has the same luck as its whole, and all the starts show what a start is
// without luck. So a part of the difference is taken off the long pairs' figure.
static void add_short_pairs(const struct sample *wholes, double error, struct paired_change *found)
{
	struct pair_list pairs = wholes->pairs;
	struct sample own = sample_of(pairs, 1U << PAIR_LONG, true);
	struct sample starts = sample_of(pairs, ~(1U << PAIR_ALONE), true);
	if (starts.count < FEWEST_PAIRS || starts.count == own.count)
		return;
	double longs = wholes->count, noise = 0;
	FOR_PAIRS(pair, pairs, PAIR_LONG)
		noise += pair->start_variance / longs;
	double weight = fmin(fmax(1 - noise / starts.variance, LEAST_LUCK), MOST_LUCK);
	double luck = weight * starts.variance;
	noise = fmax(noise, starts.variance - luck);

	struct spread past_median = spread_past_median(pairs), blocks = past_median;
	FOR_PAIRS(pair, pairs, PAIR_LONG) {
		blocks.squares += pair->block_variance * (BLOCKS_IN_HORIZON - 1);
		blocks.freedom += BLOCKS_IN_HORIZON - 1;
	}
	double predicted = pow(1 - weight, 2) * luck + weight * weight * noise +
			   blocks.squares / blocks.freedom / BLOCKS_IN_HORIZON;
	double seen = 0;
	FOR_PAIRS(pair, pairs, PAIR_LONG)
		seen += pow(pull_of(wholes, pair) - weight * pull_of(&own, pair), 2) /
			fmax(longs - 1, 1);
	// One long pair more than there are, since the prediction still says something.
	bool is_unforeseen = seen > UNFORESEEN_VARIANCE * predicted;
	double of_longs = reach_of(fmax(predicted, seen), longs,
				   is_unforeseen ? longs + 1 : starts.count, error);
	double of_starts = plain_reach(&starts, error);
	double reach = hypot(of_longs, weight * of_starts);
	// The long pairs alone do better where their blocks differ by design. They may all have
	// been lucky, though.
	struct sample unaided = *wholes;
	unaided.variance =
		fmax(unaided.variance,
		     luck + past_median.squares / fmax(past_median.freedom, 1) / BLOCKS_IN_HORIZON);
	double alone = plain_reach(&unaided, error);
	found->change = interval_of(ratio_of(wholes), alone);

	if (!(alone < reach)) {
		found->change = interval_of(
			ratio_of(wholes) * pow(ratio_of(&starts) / ratio_of(&own), weight), reach);
		found->costs[HEAD] = found->costs[BASE] * (1 + found->change.value);
		// One more of n pairs takes about an nth off their part of the variance.
		if (pow(weight * of_starts, 2) / pair_list_spent_ns(pairs, PAIR_SHORT) >
		    pow(of_longs, 2) / pair_list_spent_ns(pairs, PAIR_LONG) * longs / (longs + 1))
			found->wants = PAIR_SHORT;
	}
	struct sample firsts = sample_of(pairs, 1U << PAIR_SHORT, false);
	if (fabs(log(ratio_of(&firsts) / (1 + found->change.value))) >
	    plain_reach(&firsts, error) + fmin(reach, alone))
		found->start_change = ratio_of(&firsts) - 1;
}

// Pairs that share a layout share its luck, so they count as one.
static void allow_for_layouts(struct layout_spread layouts, double error,
			      struct paired_change *found)
{
	found->layouts = layouts;
	double count = (double)layouts.count;
	if (layouts.pairs == layouts.count || count < FEWEST_PAIRS || isnan(found->change.low))
		return;
	struct interval wide = interval_of(1 + found->change.value,
					   reach_of(layouts.variance, count, count, error));
	if (wide.high < found->change.high)
		return;
	found->change = wide;
	found->is_held_by_layouts = layouts.pairs >= 2 * layouts.count &&
				    layouts.variance > UNFORESEEN_VARIANCE * layouts.noise;
}

struct paired_change paired_change_of(struct pair_list pairs, enum pair_kind kind, double error)
{
	struct paired_change found = { INTERVAL_UNKNOWN, { NAN, NAN }, NAN, .wants = kind };
	struct sample wholes = sample_of(pairs, 1U << kind, false);
	if (!wholes.count)
		return found;
	double ratio = ratio_of(&wholes);
	wholes.variance *= !is_all_or_nothing(pairs, kind, ratio);
	found.change = interval_of(ratio, plain_reach(&wholes, error));
	for (enum side side = BASE; side < SIDES; side++)
		found.costs[side] = wholes.means[side];
	if (kind == PAIR_LONG)
		add_short_pairs(&wholes, error, &found);
	allow_for_layouts(layout_spread_of(pairs, kind == PAIR_ALONE), error, &found);
	return found;
}
