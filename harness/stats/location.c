#include "stats/location.h"

#include <glib.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;
	return (a > b) - (a < b);
}

double location_median(const double *figures, size_t count)
{
	g_autofree double *sorted = g_memdup2(figures, count * sizeof *figures);
	qsort(sorted, count, sizeof *sorted, ascending);
	return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double location_mean(const double *figures, size_t count)
{
	double sum = 0;
	for (size_t i = 0; i < count; i++)
		sum += figures[i] - figures[0];
	return figures[0] + sum / (double)count;
}

double location_variance(const double *figures, size_t count)
{
	double mean = location_mean(figures, count), squares = 0;
	for (size_t i = 0; i < count; i++)
		squares += (figures[i] - mean) * (figures[i] - mean);
	return squares / (double)(count - 1);
}
