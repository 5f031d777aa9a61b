// The regression estimator of double sampling (Cochran, Sampling Techniques, 3rd edition, 12.6).
// A pair's start is its luck plus the noise of a short timing; its whole has the same luck.
#include "stats/double_sampling.h"

#include "stats/distribution.h"
#include "stats/location.h"

// Luck is found by subtracting one uncertain variance from another, so it gets a floor.
#define LEAST_SHARE_OF_LUCK 0.25
// Long pairs whose variance is this much more than predicted have a luck of their own.
#define UNFORESEEN_VARIANCE 3

struct variances {
	double luck, window, whole;
};

static double *short_ratios(struct double_sample sample)
{
	double *ratios = g_new(double, sample.short_count);
	for (size_t i = 0; i < sample.short_count; i++)
		ratios[i] = sample.shorts[i].start;
	return ratios;
}

static struct variances variances_of(struct double_sample sample)
{
	struct variances of = { 0 };
	for (size_t i = 0; i < sample.long_count; i++) {
		of.window += sample.longs[i].window_variance / (double)sample.long_count;
		of.whole += sample.longs[i].whole_variance / (double)sample.long_count;
	}
	g_autofree double *ratios = short_ratios(sample);
	double total = location_variance(ratios, sample.short_count);
	of.luck = fmax(total - of.window, LEAST_SHARE_OF_LUCK * total);
	of.window = fmax(of.window, total - of.luck);
	return of;
}

// How much of a start's distance from the short pairs to take off its whole, for the least
// variance.
static double best_weight(struct variances of, double shorts, double longs)
{
	return of.luck > 0 ? of.luck / (of.luck + of.window) * shorts / (shorts + longs) : 0;
}

static double variance_of_a_long_pair(struct variances of, double weight)
{
	return (1 - weight) * (1 - weight) * of.luck + weight * weight * of.window + of.whole;
}

static double variance_from_shorts(struct variances of, double weight, double shorts)
{
	return weight * weight * (of.luck + of.window) / shorts;
}

struct interval double_sampling_interval(struct double_sample sample, double error)
{
	double shorts = (double)sample.short_count, longs = (double)sample.long_count;
	struct variances of = variances_of(sample);
	double weight = best_weight(of, shorts, longs);
	g_autofree double *ratios = short_ratios(sample);
	double start = location_interval(ratios, sample.short_count, 0).value;

	g_autofree double *corrected = g_new(double, sample.long_count);
	for (size_t i = 0; i < sample.long_count; i++)
		corrected[i] = sample.longs[i].whole - weight * (sample.longs[i].start - start);
	double each = variance_of_a_long_pair(of, weight);
	// Late costs may have a luck of their own, which only the long pairs' spread shows.
	double spread =
		sample.long_count > 1 ? location_clipped_variance(corrected, sample.long_count) : 0;
	size_t freedom = spread > UNFORESEEN_VARIANCE * each
				 ? sample.long_count - 1
				 : sample.short_count + sample.long_count - 2;
	each = fmax(each, spread);

	double centre = location_interval(corrected, sample.long_count, 0).value;
	double reach = distribution_student(error / 2, freedom) *
		       sqrt(each / longs + variance_from_shorts(of, weight, shorts));
	return (struct interval){ centre, centre - reach, centre + reach };
}

static double variance_with(struct variances of, double shorts, double longs)
{
	double weight = best_weight(of, shorts, longs);
	return variance_of_a_long_pair(of, weight) / longs +
	       variance_from_shorts(of, weight, shorts);
}

bool double_sampling_prefers_long(struct double_sample sample, double short_pairs)
{
	double shorts = (double)sample.short_count, longs = (double)sample.long_count;
	struct variances of = variances_of(sample);
	return variance_with(of, shorts, longs + 1) <=
	       variance_with(of, shorts + short_pairs, longs);
}
