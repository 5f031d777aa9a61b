#include "bench/matrix/countdown.h"

#include "base/clock.h"
#include "report/text/progress.h"

#include <math.h>

struct countdown countdown_start(double steps)
{
	return (struct countdown){ clock_now_ns(), steps };
}

void countdown_show(const struct countdown *countdown, double done, const char *operation,
		    const char *scenario)
{
	double share = fmin(done / countdown->steps, 1);
	double spent_s = (double)(clock_now_ns() - countdown->started_ns) / NS_PER_S;
	long left_s = share > 0 ? lround(spent_s * (1 - share) / share) : 0;
	g_autofree char *left = g_strdup_printf(", about %ld:%02ld left", left_s / 60, left_s % 60);
	progress_show("%3.0f%%%s  %s/%s", share * 100, share > 0 ? left : "", operation, scenario);
}
