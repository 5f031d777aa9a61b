#include "report/text/sparkline.h"

#include "stats/location.h"

#include <glib.h>
#include <math.h>

#define LOWEST_BAR 0x2581 // U+2581 to U+2588 rise in eighths
#define HEIGHTS 8
#define GAP 0x00b7
#define LEAST_RANGE 0.1

static double median_of_known(const double *figures, size_t count)
{
	g_autofree double *known = g_new(double, count);
	size_t kept = 0;
	for (size_t i = 0; i < count; i++)
		if (!isnan(figures[i]))
			known[kept++] = figures[i];
	return kept ? location_median(known, kept) : NAN;
}

char *sparkline_new(const double *figures, size_t count, size_t columns)
{
	columns = MIN(columns, count);
	g_autofree double *bars = g_new(double, columns);
	double low = INFINITY, high = 0;
	for (size_t i = 0; i < columns; i++) {
		size_t start = i * count / columns, end = (i + 1) * count / columns;
		bars[i] = median_of_known(figures + start, end - start);
		low = fmin(low, bars[i]);
		high = fmax(high, bars[i]);
	}

	double range = fmax(high - low, high * LEAST_RANGE);
	GString *line = g_string_new(NULL);
	for (size_t i = 0; i < columns; i++) {
		double height = bars[i] > low ? floor((bars[i] - low) / range * HEIGHTS) : 0;
		gunichar bar = LOWEST_BAR + (gunichar)fmin(height, HEIGHTS - 1);
		g_string_append_unichar(line, isnan(bars[i]) ? GAP : bar);
	}
	return g_string_free(line, FALSE);
}
