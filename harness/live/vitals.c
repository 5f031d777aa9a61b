#include "live/vitals.h"

#include "base/clock.h"
#include "base/file.h"
#include "live/roster.h"
#include "probe/cgroup.h"
#include "probe/cpu_ticks.h"
#include "probe/process.h"
#include "probe/target.h"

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

struct vitals_reader {
	pid_t pid;
	struct roster *roster; // NULL without threads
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

static void read_threads(const struct vitals_reader *reader, struct totals *totals)
{
	roster_read(reader->roster, totals->stat.threads, totals->threads);
	double living_ns = 0;
	for (guint i = 0; i < totals->threads->len; i++)
		living_ns += g_array_index(totals->threads, struct thread_totals, i).cpu_ns;
	g_array_sort(totals->threads, by_tid);
	totals->ended_least_ns = totals->cpu_ns - living_ns;
	totals->ended_most_ns = process_cpu_ns(reader->pid) - living_ns;
}

static struct totals read_totals(const struct vitals_reader *reader)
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
	if (totals.has_process && reader->roster)
		read_threads(reader, &totals);
	return totals;
}

static void totals_cleanup(struct totals *totals)
{
	g_array_unref(totals->ticks);
	g_array_unref(totals->threads);
}

struct vitals_reader *vitals_open(pid_t pid, bool with_threads)
{
	struct vitals_reader *reader = g_new0(struct vitals_reader, 1);
	reader->pid = pid;
	reader->roster = with_threads ? roster_open(pid) : NULL;
	reader->cgroup_mounts = cgroup_mounts("");
	reader->cpus = g_array_new(FALSE, FALSE, sizeof(struct cpu_load));
	reader->last = read_totals(reader);
	reader->began_ns = reader->last.at_ns;
	return reader;
}

void vitals_close(struct vitals_reader *reader)
{
	if (!reader)
		return;
	totals_cleanup(&reader->last);
	g_array_unref(reader->cpus);
	roster_close(reader->roster);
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
			  struct vitals *vitals)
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
		vitals->host_percent = load.busy_percent;
		vitals->steal_percent = load.steal_percent;
	}
	vitals->cpus = (const struct cpu_load *)cpus->data;
	vitals->cpu_count = cpus->len;

	double periods = cpu_ticks_growth(before->cgroup.periods, after->cgroup.periods);
	double throttled =
		cpu_ticks_growth(before->cgroup.throttled_periods, after->cgroup.throttled_periods);
	vitals->throttled_percent = throttled == 0 ? 0 : percent(throttled, periods);
}

static void describe_process(const struct totals *before, const struct totals *after,
			     struct vitals *vitals)
{
	const struct process_stat *was = &before->stat, *is = &after->stat;
	double seconds = vitals->interval_seconds;
	double cpu = percent(cpu_ticks_growth(before->cpu_ns, after->cpu_ns), seconds * NS_PER_S);
	vitals->cpu_percent = cpu;
	vitals->machine_percent = vitals->cpu_count ? cpu / (double)vitals->cpu_count : NAN;
	// Only ticks tell the two apart, so they divide the exact total.
	double user = growth(was->user_ticks, is->user_ticks);
	double kernel = growth(was->kernel_ticks, is->kernel_ticks);
	vitals->user_percent = cpu == 0 ? 0 : cpu * percent(user, user + kernel) / 100;
	vitals->kernel_percent = cpu == 0 ? 0 : cpu * percent(kernel, user + kernel) / 100;
	// Once the first thread has ended, the kernel shows no memory here.
	if (is->rss_pages)
		vitals->rss_bytes = (double)is->rss_pages * (double)sysconf(_SC_PAGESIZE);
	vitals->threads = is->threads;
	vitals->minor_faults_per_second = growth(was->minor_faults, is->minor_faults) / seconds;
	vitals->major_faults_per_second = growth(was->major_faults, is->major_faults) / seconds;
}

static void rank_thread(struct vitals *vitals, pid_t tid, double cpu_percent)
{
	size_t at = vitals->busiest_count;
	vitals->busiest_count = MIN(at + 1, VITALS_BUSIEST);
	for (; at && vitals->busiest[at - 1].cpu_percent < cpu_percent; at--)
		if (at < VITALS_BUSIEST)
			vitals->busiest[at] = vitals->busiest[at - 1];
	if (at < VITALS_BUSIEST)
		vitals->busiest[at] = (struct thread_load){ tid, "", cpu_percent };
}

static void describe_threads(pid_t pid, const struct totals *before, const struct totals *after,
			     struct vitals *vitals)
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
			rank_thread(vitals, spent.tid,
				    percent(spent.cpu_ns, vitals->interval_seconds * NS_PER_S));
	}
	vitals->least_switches_per_second = switches / vitals->interval_seconds;
	// A thread that came and went unseen still leaves its time on the process's clock.
	if (survivors == before->threads->len && after->ended_least_ns <= before->ended_most_ns)
		vitals->switches_per_second = vitals->least_switches_per_second;

	for (size_t i = 0; i < vitals->busiest_count; i++) {
		struct thread_load *thread = &vitals->busiest[i];
		g_autofree char *name = file_peek("/proc/%d/task/%d/comm", pid, thread->tid);
		g_strlcpy(thread->name, name ? name : "", sizeof thread->name);
	}
}

bool vitals_read(struct vitals_reader *reader, struct vitals *vitals)
{
	SCOPED(totals) struct totals before = reader->last;
	reader->last = read_totals(reader);
	const struct totals *after = &reader->last;
	*vitals = (struct vitals){
		.elapsed_seconds = (double)(after->at_ns - reader->began_ns) / NS_PER_S,
		.interval_seconds = (double)(after->at_ns - before.at_ns) / NS_PER_S,
	};
	vitals->cpu_percent = vitals->user_percent = vitals->kernel_percent = NAN;
	vitals->machine_percent = vitals->rss_bytes = vitals->threads = NAN;
	vitals->minor_faults_per_second = vitals->major_faults_per_second = NAN;
	vitals->switches_per_second = vitals->least_switches_per_second = NAN;
	vitals->host_percent = vitals->steal_percent = NAN;
	describe_host(&before, after, reader->cpus, vitals);
	if (reader->pid == TARGET_EVERYTHING)
		return true;
	if (!before.has_process || !after->has_process ||
	    before.stat.start_ticks != after->stat.start_ticks ||
	    (after->stat.state == 'Z' && after->stat.threads <= 1))
		return false;
	describe_process(&before, after, vitals);
	if (before.threads->len && after->threads->len)
		describe_threads(reader->pid, &before, after, vitals);
	return true;
}
