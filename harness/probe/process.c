#include "probe/process.h"

#include "base/clock.h"
#include "base/file.h"
#include "probe/proc_text.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>

#define PF_KTHREAD 0x00200000 // from the kernel's own sched.h

bool process_stat_parse(const char *text, struct process_stat *stat)
{
	// The name may hold spaces, brackets and newlines.
	const char *open = strchr(text, '('), *close = strrchr(text, ')');
	if (!open || !close || close < open || close[1] != ' ' || !close[2])
		return false;

	// Numbered as in proc(5).
	uint64_t field[40];
	const char *at = close + 3;
	for (size_t i = 4; i < G_N_ELEMENTS(field); i++) {
		char *end;
		field[i] = strtoull(at, &end, 10);
		if (end == at)
			return false;
		at = end;
	}
	*stat = (struct process_stat){
		.state = close[2],
		.parent = (pid_t)field[4],
		.minor_faults = field[10],
		.major_faults = field[12],
		.child_faults = field[11] + field[13],
		.user_ticks = field[14],
		.kernel_ticks = field[15],
		.child_user_ticks = field[16],
		.child_kernel_ticks = field[17],
		.threads = (int)field[20],
		.start_ticks = field[22],
		.rss_pages = field[24],
		.cpu = (int)field[39],
		.is_kernel_thread = field[9] & PF_KTHREAD,
	};
	g_strlcpy(stat->name, open + 1, MIN((size_t)(close - open), sizeof stat->name));
	return true;
}

bool process_stat_read(pid_t pid, struct process_stat *stat)
{
	g_autofree char *text = file_peek("/proc/%d/stat", pid);
	return text && process_stat_parse(text, stat);
}

static GArray *numbers_in(const char *folder)
{
	GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
	for (const char *name; dir && (name = g_dir_read_name(dir));) {
		pid_t pid = (pid_t)strtol(name, NULL, 10);
		if (pid > 0)
			g_array_append_val(pids, pid);
	}
	return pids;
}

GArray *process_list(void)
{
	return numbers_in("/proc");
}

GArray *process_threads(pid_t pid)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/task", pid);
	return numbers_in(folder);
}

GArray *process_with_descendants(pid_t pid)
{
	// Not every kernel has /proc/PID/task/TID/children, so ask everyone for their parent.
	g_autoptr(GArray) all = process_list();
	g_autofree pid_t *parents = g_new0(pid_t, all->len);
	for (guint i = 0; i < all->len; i++) {
		struct process_stat stat;
		if (process_stat_read(g_array_index(all, pid_t, i), &stat))
			parents[i] = stat.parent;
	}
	GArray *tree = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_array_append_val(tree, pid);
	for (guint member = 0; member < tree->len; member++) {
		for (guint i = 0; i < all->len; i++) {
			if (parents[i] != g_array_index(tree, pid_t, member))
				continue;
			g_array_append_val(tree, g_array_index(all, pid_t, i));
			parents[i] = -1;
		}
	}
	return tree;
}

GArray *process_descendant_threads(pid_t pid)
{
	g_autoptr(GArray) tree = process_with_descendants(pid);
	GArray *tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	for (guint i = 0; i < tree->len; i++) {
		g_autoptr(GArray) threads = process_threads(g_array_index(tree, pid_t, i));
		g_array_append_vals(tids, threads->data, threads->len);
	}
	return tids;
}

int process_open(pid_t pid, const char *name, int flags)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	return open(path, flags | O_CLOEXEC);
}

double process_cpu_ns(pid_t pid)
{
	clockid_t clock;
	struct timespec used;
	if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &used))
		return NAN;
	return (double)used.tv_sec * NS_PER_S + (double)used.tv_nsec;
}

static void add_usage(pid_t pid, struct process_usage *usage)
{
	struct process_stat stat;
	double cpu_ns = process_cpu_ns(pid);
	if (isnan(cpu_ns) || !process_stat_read(pid, &stat))
		return;
	uint64_t reaped_ns = (stat.child_user_ticks + stat.child_kernel_ticks) * process_tick_ns();
	uint64_t own_ns = (uint64_t)cpu_ns, living_ns = 0;
	usage->cpu_ns += own_ns + reaped_ns;
	usage->reaped_ns += reaped_ns;
	usage->user_ticks += stat.user_ticks + stat.child_user_ticks;
	usage->kernel_ticks += stat.kernel_ticks + stat.child_kernel_ticks;

	g_autoptr(GArray) threads = process_threads(pid);
	for (guint i = 0; i < threads->len; i++) {
		g_autofree char *text = file_peek("/proc/%d/task/%d/schedstat", pid,
						  g_array_index(threads, pid_t, i));
		const char *second = text ? strchr(text, ' ') : NULL;
		if (!second)
			continue;
		living_ns += strtoull(text, NULL, 10);
		usage->waiting_ns += strtoull(second, NULL, 10);
	}
	usage->ended_threads_ns += own_ns - MIN(living_ns, own_ns);
}

struct process_usage process_total_usage(pid_t pid)
{
	struct process_usage usage = { 0 };
	g_autoptr(GArray) tree = process_with_descendants(pid);
	for (guint i = 0; i < tree->len; i++)
		add_usage(g_array_index(tree, pid_t, i), &usage);
	return usage;
}

uint64_t process_tick_ns(void)
{
	return NS_PER_S / sysconf(_SC_CLK_TCK);
}

double process_peak_rss_bytes(pid_t pid)
{
	g_autofree char *status = file_peek("/proc/%d/status", pid);
	return proc_text_number(status, "VmHWM") * 1024;
}
