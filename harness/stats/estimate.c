#include "stats/estimate.h"

#include "stats/distribution.h"
#include "stats/location.h"
#include "stats/paired_change.h"

// Of one figure, as a share of the mean. Bounds are set on the logarithm, whose variance this is.
static double relative_variance(const double *figures, size_t count)
{
	return location_variance(figures, count) / pow(location_mean(figures, count), 2);
}

struct interval estimate_level(const double *figures, size_t count)
{
	if (!count)
		return INTERVAL_UNKNOWN;
	double mean = location_mean(figures, count), reach = NAN;
	if (count >= FEWEST_PAIRS)
		reach = distribution_student(INTERVAL_ERROR / 2, count - 1) *
			sqrt(relative_variance(figures, count) / (double)count);
	return (struct interval){ mean, mean * exp(-reach), mean * exp(reach) };
}

// The variance of a run's level: that of its estimate, and one process's worth for the whole run.
static double run_variance(const double *figures, size_t count)
{
	return relative_variance(figures, count) * (1 + 1 / (double)count);
}

struct interval estimate_unpaired_change(const double *base, size_t base_count, const double *head,
					 size_t head_count, size_t cases)
{
	if (!base_count || !head_count)
		return INTERVAL_UNKNOWN;
	double shift = log(location_mean(head, head_count) / location_mean(base, base_count));
	if (!isfinite(shift) || base_count < 2 || head_count < 2)
		return (struct interval){ isfinite(shift) ? expm1(shift) : NAN, NAN, NAN };

	double of_base = run_variance(base, base_count), of_head = run_variance(head, head_count);
	double variance = of_base + of_head, reach = 0;
	if (variance > 0) {
		// Satterthwaite, Biometrics Bulletin 2, 1946; rounded down.
		double freedom = variance * variance /
				 (of_base * of_base / (double)(base_count - 1) +
				  of_head * of_head / (double)(head_count - 1));
		double tail = INTERVAL_ERROR / 2 / (double)MAX(cases, 1);
		reach = distribution_student(tail, (size_t)(freedom + 1e-9)) * sqrt(variance);
	}
	return (struct interval){ expm1(shift), expm1(shift - reach), expm1(shift + reach) };
}
