#include "probe/other_load.h"

#include "base/file.h"
#include "probe/host.h"
#include "probe/process.h"

#include <math.h>
#include <sys/resource.h>

#define FEWEST_TICKS 50

static double used_ns(int who)
{
	struct rusage usage;
	getrusage(who, &usage);
	return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9 +
	       (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3;
}

struct other_load_mark other_load_mark(void)
{
	return (struct other_load_mark){ host_load_read(""),
					 used_ns(RUSAGE_SELF) + used_ns(RUSAGE_CHILDREN) };
}

double other_load_since(struct other_load_mark mark)
{
	struct other_load_mark now = other_load_mark();
	struct host_load load = host_load_between(mark.load, now.load);
	if (!(load.total_ticks >= FEWEST_TICKS))
		return NAN;
	double own_ticks = (now.own_ns - mark.own_ns) / (double)process_tick_ns();
	return fmax(load.busy_ticks + fmax(load.steal_ticks, 0) - own_ticks, 0) / load.total_ticks;
}

bool other_load_is_running(pid_t worker)
{
	struct process_stat stat;
	int ours = 1 + (process_stat_read(worker, &stat) && stat.state == 'R');
	// "0.20 0.18 0.12 1/80 11206": one thread of eighty is runnable.
	g_autofree char *text = file_peek("/proc/loadavg");
	g_auto(GStrv) words = g_strsplit(text ? text : "", " ", 4);
	return g_strv_length(words) == 4 && strtol(words[3], NULL, 10) > ours;
}
