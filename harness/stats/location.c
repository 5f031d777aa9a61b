#include "stats/location.h"

#include "stats/distribution.h"

#include <stdlib.h>

#define FEWEST_FOR_BOUNDS 3
#define CLIP_DEVIATIONS 4
#define DEVIATION_PER_MAD 1.4826 // for normal noise

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;
	return (a > b) - (a < b);
}

static double *sorted_copy(const double *figures, size_t count)
{
	double *sorted = g_memdup2(figures, count * sizeof *figures);
	qsort(sorted, count, sizeof *sorted, ascending);
	return sorted;
}

double location_median(const double *figures, size_t count)
{
	g_autofree double *sorted = sorted_copy(figures, count);
	return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static double mean_of(const double *figures, size_t count)
{
	// From the first figure, so that equal figures give exactly their own value.
	double sum = 0;
	for (size_t i = 0; i < count; i++)
		sum += figures[i] - figures[0];
	return figures[0] + sum / (double)count;
}

double location_variance(const double *figures, size_t count)
{
	double mean = mean_of(figures, count), squares = 0;
	for (size_t i = 0; i < count; i++)
		squares += (figures[i] - mean) * (figures[i] - mean);
	return squares / (double)(count - 1);
}

double location_clipped_variance(const double *figures, size_t count)
{
	double median = location_median(figures, count);
	g_autofree double *distances = g_new(double, count);
	for (size_t i = 0; i < count; i++)
		distances[i] = fabs(figures[i] - median);
	double limit = CLIP_DEVIATIONS * DEVIATION_PER_MAD * location_median(distances, count);
	for (size_t i = 0; i < count; i++)
		distances[i] = CLAMP(figures[i] - median, -limit, limit);
	return location_variance(distances, count);
}

// The kth lowest, from 1, of the averages of every two figures and of each with itself. They are
// never stored: each round counts those up to a pivot in one sweep, and halves the range
// (after Monahan, ACM Transactions on Mathematical Software 10, 1984).
static double walsh_average(const double *sorted, size_t count, size_t k)
{
	double low = sorted[0], high = sorted[count - 1];
	while (low < high) {
		double pivot = fmin((low + high) / 2, nextafter(high, low));
		double below = low, above = high;
		size_t up_to_pivot = 0, end = count;
		for (size_t i = 0; i < count; i++) {
			end = MAX(end, i);
			while (end > i && (sorted[i] + sorted[end - 1]) / 2 > pivot)
				end--;
			if (end > i)
				below = fmax(below, (sorted[i] + sorted[end - 1]) / 2);
			if (end < count)
				above = fmin(above, (sorted[i] + sorted[end]) / 2);
			up_to_pivot += end - i;
		}
		if (up_to_pivot >= k)
			high = below;
		else
			low = above;
	}
	return low;
}

// Hodges and Lehmann, Annals of Mathematical Statistics 34, 1963; the interval is Lehmann's, in the
// same volume.
struct interval location_interval(const double *figures, size_t count, double error)
{
	struct interval centre = INTERVAL_UNKNOWN;
	for (size_t i = 0; i < count; i++)
		if (!isfinite(figures[i]))
			return centre;
	if (!count)
		return centre;

	g_autofree double *sorted = sorted_copy(figures, count);
	size_t averages = count * (count + 1) / 2;
	centre.value = (walsh_average(sorted, count, (averages + 1) / 2) +
			walsh_average(sorted, count, averages / 2 + 1)) /
		       2;
	if (count < FEWEST_FOR_BOUNDS || error <= 0)
		return centre;

	size_t k = distribution_signed_rank(error / 2, count);
	if (k) {
		centre.low = walsh_average(sorted, count, k);
		centre.high = walsh_average(sorted, count, averages + 1 - k);
		return centre;
	}
	double mean = mean_of(figures, count);
	double reach = distribution_student(error / 2, count - 1) *
		       sqrt(location_variance(figures, count) / (double)count);
	centre.low = fmin(mean - reach, centre.value);
	centre.high = fmax(mean + reach, centre.value);
	return centre;
}
