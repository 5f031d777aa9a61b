#include "report/text/countdown.h"

#include "base/clock.h"
#include "report/text/progress.h"

#include <math.h>

#define BAR_COLUMNS 20
#define BAR_EVERY_NS (100 * NS_PER_MS)
#define LINE_EVERY_NS (15 * NS_PER_S)
#define LINE_EVERY_SHARE 0.1 // of the time so far, so that a long run does not flood the log

struct countdown countdown_start(void)
{
	uint64_t now_ns = clock_now_ns();
	return (struct countdown){ now_ns, .shown_ns = progress_is_live() ? 0 : now_ns };
}

bool countdown_is_due(const struct countdown *countdown)
{
	uint64_t now_ns = clock_now_ns();
	return (double)(now_ns - countdown->shown_ns) >=
	       (progress_is_live()
			? BAR_EVERY_NS
			: fmax(LINE_EVERY_NS,
			       LINE_EVERY_SHARE * (double)(now_ns - countdown->started_ns)));
}

void countdown_show(struct countdown *countdown, double share, const char *status)
{
	if (!countdown_is_due(countdown))
		return;
	countdown->shown_ns = clock_now_ns();
	share = fmin(fmax(share, 0), 1);
	double spent_s = (double)(countdown->shown_ns - countdown->started_ns) / NS_PER_S;
	long left_s =
		share ? lround(spent_s * (1 - share) / share + countdown->later_ns / NS_PER_S) : 0;
	g_autofree char *left =
		left_s ? g_strdup_printf(", about %ld:%02ld left", left_s / 60, left_s % 60)
		       : g_strdup("");
	g_autofree char *bar = g_strnfill((gsize)(share * BAR_COLUMNS), '#');
	if (progress_is_live())
		progress_show("[%-*s] %s%s", BAR_COLUMNS, bar, status, left);
	else
		progress_note("%s%s", status, left);
}
