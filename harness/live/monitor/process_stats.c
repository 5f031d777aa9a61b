#include "live/monitor/process_stats.h"

#include "base/clock.h"
#include "base/file.h"
#include "live/monitor/thread_stats.h"
#include "probe/cgroup.h"
#include "probe/cpu_ticks.h"
#include "probe/probe_target.h"
#include "probe/process.h"

#include <math.h>

struct totals {
	uint64_t at_ns;
	bool has_process;
	struct process_stat stat;
	double cpu_ns;
	GArray *ticks;
	struct cgroup_reading cgroup;
	GArray *threads;		      // of struct thread_totals, in order of tid
	double ended_least_ns, ended_most_ns; // bounds on the CPU time of threads that are gone
};

struct process_stats_reader {
	pid_t pid;
	struct thread_stats *thread_stats; // NULL without threads
	char *cgroup_mounts;
	uint64_t began_ns;
	struct totals last;
	GArray *cpus;
};

static int by_tid(const void *left, const void *right)
{
	return ((const struct thread_totals *)left)->tid -
	       ((const struct thread_totals *)right)->tid;
}

static void read_threads(const struct process_stats_reader *reader, struct totals *totals)
{
	thread_stats_read(reader->thread_stats, totals->stat.threads, totals->threads);
	double living_ns = 0;
	for (guint i = 0; i < totals->threads->len; i++)
		living_ns += g_array_index(totals->threads, struct thread_totals, i).cpu_ns;
	g_array_sort(totals->threads, by_tid);
	totals->ended_least_ns = totals->cpu_ns - living_ns;
	totals->ended_most_ns = process_cpu_ns(reader->pid) - living_ns;
}

static struct totals read_totals(const struct process_stats_reader *reader)
{
	bool is_process = reader->pid != TARGET_EVERYTHING;
	struct totals totals = {
		.threads = g_array_new(FALSE, FALSE, sizeof(struct thread_totals)),
		.cgroup = cgroup_read_mounted("", reader->cgroup_mounts,
					      is_process ? reader->pid : 0),
		.ticks = cpu_ticks_read(""),
	};
	totals.cpu_ns = is_process ? process_cpu_ns(reader->pid) : NAN;
	totals.at_ns = clock_now_ns();
	totals.has_process = !isnan(totals.cpu_ns) && process_stat_read(reader->pid, &totals.stat);
	if (totals.has_process && reader->thread_stats)
		read_threads(reader, &totals);
	return totals;
}

static void totals_cleanup(struct totals *totals)
{
	g_array_unref(totals->ticks);
	g_array_unref(totals->threads);
}

struct process_stats_reader *process_stats_open(pid_t pid, bool with_threads)
{
	struct process_stats_reader *reader = g_new0(struct process_stats_reader, 1);
	reader->pid = pid;
	reader->thread_stats = with_threads ? thread_stats_open(pid) : NULL;
	reader->cgroup_mounts = cgroup_mounts("");
	reader->cpus = g_array_new(FALSE, FALSE, sizeof(struct cpu_load));
	reader->last = read_totals(reader);
	reader->began_ns = reader->last.at_ns;
	return reader;
}

void process_stats_close(struct process_stats_reader *reader)
{
	if (!reader)
		return;
	totals_cleanup(&reader->last);
	g_array_unref(reader->cpus);
	thread_stats_close(reader->thread_stats);
	g_free(reader->cgroup_mounts);
	g_free(reader);
}

static double percent(double part, double whole)
{
	return whole > 0 ? 100 * part / whole : NAN;
}

static double growth(uint64_t before, uint64_t after)
{
	return cpu_ticks_growth((double)before, (double)after);
}

static void describe_host(const struct totals *before, const struct totals *after, GArray *cpus,
			  struct process_stats *stats)
{
	g_array_set_size(cpus, 0);
	for (guint i = 0; i < after->ticks->len; i++) {
		struct cpu_ticks now = g_array_index(after->ticks, struct cpu_ticks, i);
		struct cpu_ticks spent =
			cpu_ticks_between(cpu_ticks_find(before->ticks, now.cpu), now);
		struct cpu_load load = { now.cpu, percent(spent.user + spent.system, spent.total),
					 percent(spent.steal, spent.total) };
		if (now.cpu != CPU_TICKS_ALL) {
			g_array_append_val(cpus, load);
			continue;
		}
		stats->host_percent = load.busy_percent;
		stats->steal_percent = load.steal_percent;
	}
	stats->cpus = (const struct cpu_load *)cpus->data;
	stats->cpu_count = cpus->len;

	double periods = cpu_ticks_growth(before->cgroup.periods, after->cgroup.periods);
	double throttled =
		cpu_ticks_growth(before->cgroup.throttled_periods, after->cgroup.throttled_periods);
	stats->throttled_percent = throttled == 0 ? 0 : percent(throttled, periods);
}

static void describe_process(const struct totals *before, const struct totals *after,
			     struct process_stats *stats)
{
	const struct process_stat *was = &before->stat, *is = &after->stat;
	double seconds = stats->interval_seconds;
	double cpu = percent(cpu_ticks_growth(before->cpu_ns, after->cpu_ns), seconds * NS_PER_S);
	stats->cpu_percent = cpu;
	stats->machine_percent = stats->cpu_count ? cpu / (double)stats->cpu_count : NAN;
	// Only ticks tell the two apart, so they divide the exact total.
	double user = growth(was->user_ticks, is->user_ticks);
	double kernel = growth(was->kernel_ticks, is->kernel_ticks);
	stats->user_percent = cpu == 0 ? 0 : cpu * percent(user, user + kernel) / 100;
	stats->kernel_percent = cpu == 0 ? 0 : cpu * percent(kernel, user + kernel) / 100;
	// Once the first thread has ended, the kernel shows no memory here.
	if (is->rss_pages)
		stats->rss_bytes = (double)is->rss_pages * (double)sysconf(_SC_PAGESIZE);
	stats->threads = is->threads;
	stats->minor_faults_per_second = growth(was->minor_faults, is->minor_faults) / seconds;
	stats->major_faults_per_second = growth(was->major_faults, is->major_faults) / seconds;
}

static void rank_thread(struct process_stats *stats, pid_t tid, double cpu_percent)
{
	size_t at = stats->busiest_count;
	stats->busiest_count = MIN(at + 1, PROCESS_STATS_BUSIEST);
	for (; at && stats->busiest[at - 1].cpu_percent < cpu_percent; at--)
		if (at < PROCESS_STATS_BUSIEST)
			stats->busiest[at] = stats->busiest[at - 1];
	if (at < PROCESS_STATS_BUSIEST)
		stats->busiest[at] = (struct thread_load){ tid, "", cpu_percent };
}

static void describe_threads(pid_t pid, const struct totals *before, const struct totals *after,
			     struct process_stats *stats)
{
	double switches = 0;
	guint survivors = 0;
	for (guint i = 0; i < after->threads->len; i++) {
		struct thread_totals spent = g_array_index(after->threads, struct thread_totals, i);
		const struct thread_totals *was = bsearch(
			&spent, before->threads->data, before->threads->len, sizeof spent, by_tid);
		// Totals that fell are those of a new thread with an old number.
		if (was && was->cpu_ns <= spent.cpu_ns && was->switches <= spent.switches) {
			spent.cpu_ns -= was->cpu_ns;
			spent.switches -= was->switches;
			survivors++;
		}
		switches += spent.switches;
		if (spent.cpu_ns > 0)
			rank_thread(stats, spent.tid,
				    percent(spent.cpu_ns, stats->interval_seconds * NS_PER_S));
	}
	stats->least_switches_per_second = switches / stats->interval_seconds;
	// A thread that came and went unseen still leaves its time on the process's clock.
	if (survivors == before->threads->len && after->ended_least_ns <= before->ended_most_ns)
		stats->switches_per_second = stats->least_switches_per_second;

	for (size_t i = 0; i < stats->busiest_count; i++) {
		struct thread_load *thread = &stats->busiest[i];
		g_autofree char *name = file_peek("/proc/%d/task/%d/comm", pid, thread->tid);
		g_strlcpy(thread->name, name ? name : "", sizeof thread->name);
	}
}

bool process_stats_read(struct process_stats_reader *reader, struct process_stats *stats)
{
	SCOPED(totals) struct totals before = reader->last;
	reader->last = read_totals(reader);
	const struct totals *after = &reader->last;
	*stats = (struct process_stats){
		.elapsed_seconds = (double)(after->at_ns - reader->began_ns) / NS_PER_S,
		.interval_seconds = (double)(after->at_ns - before.at_ns) / NS_PER_S,
	};
	stats->cpu_percent = stats->user_percent = stats->kernel_percent = NAN;
	stats->machine_percent = stats->rss_bytes = stats->threads = NAN;
	stats->minor_faults_per_second = stats->major_faults_per_second = NAN;
	stats->switches_per_second = stats->least_switches_per_second = NAN;
	stats->host_percent = stats->steal_percent = NAN;
	describe_host(&before, after, reader->cpus, stats);
	if (reader->pid == TARGET_EVERYTHING)
		return true;
	if (!before.has_process || !after->has_process ||
	    before.stat.start_ticks != after->stat.start_ticks ||
	    (after->stat.state == 'Z' && after->stat.threads <= 1))
		return false;
	describe_process(&before, after, stats);
	if (before.threads->len && after->threads->len)
		describe_threads(reader->pid, &before, after, stats);
	return true;
}
