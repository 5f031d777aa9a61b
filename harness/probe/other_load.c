#include "probe/other_load.h"

#include "base/file.h"
#include "probe/cpu_ticks.h"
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

struct other_load_mark other_load_mark(const cpu_set_t *cpus)
{
	struct other_load_mark mark = { .own_ns = used_ns(RUSAGE_SELF) + used_ns(RUSAGE_CHILDREN) };
	g_autoptr(GArray) rows = cpu_ticks_read("");
	for (guint i = 0; i < rows->len; i++) {
		const struct cpu_ticks *row = &g_array_index(rows, struct cpu_ticks, i);
		if (row->cpu == CPU_TICKS_ALL || (cpus && !CPU_ISSET(row->cpu, cpus)))
			continue;
		CPU_SET(row->cpu, &mark.cpus);
		mark.total_ticks += row->total;
		mark.taken_ticks += row->total - row->idle;
	}
	return mark;
}

void other_load_times(const struct other_load_mark *mark, double *others_ns, double *total_ns)
{
	struct other_load_mark now = other_load_mark(&mark->cpus);
	double tick_ns = (double)process_tick_ns();
	*total_ns = cpu_ticks_growth(mark->total_ticks, now.total_ticks) * tick_ns;
	*others_ns = CPU_COUNT(&mark->cpus)
			     ? cpu_ticks_growth(mark->taken_ticks, now.taken_ticks) * tick_ns -
				       (now.own_ns - mark->own_ns)
			     : 0;
}

double other_load_since(const struct other_load_mark *mark)
{
	double others_ns, total_ns;
	other_load_times(mark, &others_ns, &total_ns);
	return total_ns >= FEWEST_TICKS * (double)process_tick_ns() ? fmax(others_ns, 0) / total_ns
								    : NAN;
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
