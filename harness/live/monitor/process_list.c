#include "live/monitor/process_list.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "trace/symbols/kernel_names.h"

#include <math.h>

#define INTERVAL_NS (500 * NS_PER_MS)

static bool read_row(pid_t pid, struct process_list_row *row)
{
	*row = (struct process_list_row){ .pid = pid,
					  .cpu_ns = process_cpu_ns(pid),
					  .at_ns = clock_now_ns() };
	return pid != getpid() && !isnan(row->cpu_ns) && process_stat_read(pid, &row->stat) &&
	       row->stat.parent != getpid() && (row->stat.state != 'Z' || row->stat.threads > 1);
}

static int busiest_first(const void *left, const void *right)
{
	const struct process_list_row *a = left, *b = right;
	int order = (a->cpu_percent < b->cpu_percent) - (a->cpu_percent > b->cpu_percent);
	return order ? order : a->pid - b->pid;
}

struct error *process_list_read(GArray *rows)
{
	g_autoptr(GArray) pids = process_list();
	g_autoptr(GArray) before = g_array_new(FALSE, FALSE, sizeof(struct process_list_row));
	struct process_list_row row;
	for (guint i = 0; i < pids->len; i++)
		if (read_row(g_array_index(pids, pid_t, i), &row))
			g_array_append_val(before, row);
	TRY(interrupt_poll(NULL, 0, clock_now_ns() + INTERVAL_NS));
	struct naming kernel = { .state = kernel_text_address() ? NAMING_READY : NAMING_UNKNOWN };
	for (guint i = 0; i < before->len; i++) {
		const struct process_list_row *was =
			&g_array_index(before, struct process_list_row, i);
		if (!read_row(was->pid, &row) || row.stat.start_ticks != was->stat.start_ticks)
			continue;
		row.cpu_percent =
			100 * (row.cpu_ns - was->cpu_ns) / (double)(row.at_ns - was->at_ns);
		// A kernel thread shows no memory, nor does a process whose first thread has ended.
		double pages = row.stat.rss_pages ? (double)row.stat.rss_pages : NAN;
		row.rss_bytes = pages * (double)sysconf(_SC_PAGESIZE);
		row.naming = row.stat.is_kernel_thread ? kernel : naming_inspect(row.pid);
		g_array_append_val(rows, row);
	}
	g_array_sort(rows, busiest_first);
	return NULL;
}
