#include "stats/estimate.h"

#include "stats/distribution.h"
#include "stats/location.h"

// Logarithms of the figures over `unit`.
static double *logs_of(const double *figures, size_t count, double unit)
{
	double *logs = g_new(double, count);
	for (size_t i = 0; i < count; i++)
		logs[i] = log(figures[i] / unit);
	return logs;
}

struct interval estimate_level(const double *figures, size_t count)
{
	if (!count)
		return INTERVAL_UNKNOWN;
	double unit = figures[0]; // so that a lone figure comes back unrounded
	g_autofree double *logs = logs_of(figures, count, unit);
	struct interval level = location_interval(logs, count, LOCATION_ERROR);
	return (struct interval){ unit * exp(level.value), unit * exp(level.low),
				  unit * exp(level.high) };
}

// The variance of a run's level: that of its estimate, and one process's worth for the whole run.
static double run_variance(const double *logs, size_t count)
{
	return location_variance(logs, count) * (1 + 1 / (double)count);
}

struct interval estimate_unpaired_change(const double *base, size_t base_count, const double *head,
					 size_t head_count, size_t cases)
{
	if (!base_count || !head_count)
		return INTERVAL_UNKNOWN;
	g_autofree double *base_logs = logs_of(base, base_count, base[0]);
	g_autofree double *head_logs = logs_of(head, head_count, base[0]);
	double shift = location_interval(head_logs, head_count, 0).value -
		       location_interval(base_logs, base_count, 0).value;
	if (isnan(shift) || base_count < 2 || head_count < 2)
		return (struct interval){ expm1(shift), NAN, NAN };

	double of_base = run_variance(base_logs, base_count);
	double of_head = run_variance(head_logs, head_count);
	double variance = of_base + of_head, reach = 0;
	if (variance > 0) {
		// Satterthwaite, Biometrics Bulletin 2, 1946; rounded down.
		double freedom = variance * variance /
				 (of_base * of_base / (double)(base_count - 1) +
				  of_head * of_head / (double)(head_count - 1));
		double tail = LOCATION_ERROR / 2 / (double)MAX(cases, 1);
		reach = distribution_student(tail, (size_t)(freedom + 1e-9)) * sqrt(variance);
	}
	return (struct interval){ expm1(shift), expm1(shift - reach), expm1(shift + reach) };
}
