#include "live/watch/trigger_poller.h"

#include "probe/cgroup.h"
#include "probe/cpu_ticks.h"

#include <math.h>

#define QUICK_WINDOW_NS (3 * TRIGGER_POLLER_TICK_NS)
// The kernel counts steal in ticks of 10 ms, and throttling in periods of 100 ms.
#define SLOW_WINDOW_NS NS_PER_S
#define MOST_READINGS 64
#define MOST_HISTORY 1000

struct reading {
	uint64_t time_ns;
	struct process_tree_usage usage;
	struct cpu_ticks host;
	struct cgroup_reading cgroup;
};

struct trigger_poller {
	struct process_tree *tree;
	pid_t pid;
	bool reads_host, reads_cgroup;
	uint64_t memory_ns, newest_began_ns;
	GArray *readings, *history;
};

uint64_t trigger_poller_window_ns(enum trigger_kind kind)
{
	return kind == TRIGGER_CPU || kind == TRIGGER_FAULTS ? QUICK_WINDOW_NS : SLOW_WINDOW_NS;
}

static struct reading take_reading(const struct trigger_poller *poller)
{
	struct reading reading = { .host = { .total = NAN, .steal = NAN },
				   .cgroup = { .periods = NAN, .throttled_periods = NAN } };
	reading.usage = process_tree_read(poller->tree);
	reading.time_ns = clock_now_ns();
	if (poller->reads_host) {
		g_autoptr(GArray) rows = cpu_ticks_read("");
		reading.host = cpu_ticks_find(rows, CPU_TICKS_ALL);
	}
	if (poller->reads_cgroup)
		reading.cgroup = cgroup_read("", poller->pid);
	return reading;
}

struct error *trigger_poller_open(struct process_tree *tree, pid_t pid,
				  const struct triggers *triggers, uint64_t memory_ns,
				  struct trigger_poller **out)
{
	struct trigger_poller poller = {
		.tree = tree,
		.pid = pid,
		.reads_host = triggers_find(triggers, TRIGGER_STEAL),
		.reads_cgroup = triggers_find(triggers, TRIGGER_THROTTLED),
		.memory_ns = memory_ns,
	};
	struct reading first = take_reading(&poller);
	if (poller.reads_host && isnan(first.host.steal))
		return error_hint(error_new(FAULT_MEASURE, "this kernel does not count steal"),
				  "leave that trigger out");
	if (poller.reads_cgroup && isnan(first.cgroup.throttled_periods))
		return error_hint(
			error_new(FAULT_MEASURE,
				  "process %d is in no cgroup whose throttling can be read", pid),
			"leave that trigger out, or give it a CPU limit");
	poller.readings = g_array_new(FALSE, FALSE, sizeof(struct reading));
	poller.history = g_array_new(FALSE, FALSE, sizeof(struct trigger_reading));
	g_array_append_val(poller.readings, first);
	*out = g_memdup2(&poller, sizeof poller);
	return NULL;
}

void trigger_poller_close(struct trigger_poller *poller)
{
	if (!poller)
		return;
	g_array_unref(poller->readings);
	g_array_unref(poller->history);
	g_free(poller);
}

// The latest reading that is about a window old, or NULL.
static const struct reading *opening(const struct trigger_poller *poller, uint64_t now_ns,
				     uint64_t window_ns)
{
	for (guint i = poller->readings->len; i--;) {
		const struct reading *reading = &g_array_index(poller->readings, struct reading, i);
		if (now_ns - reading->time_ns >= window_ns - TRIGGER_POLLER_TICK_NS / 2)
			return reading;
	}
	return NULL;
}

static void add_rates(const struct trigger_poller *poller, const struct reading *now,
		      double *figures)
{
	const struct reading *then = opening(poller, now->time_ns, QUICK_WINDOW_NS);
	if (!then)
		return;
	double ns = (double)(now->time_ns - then->time_ns);
	const double *before = then->usage.totals, *after = now->usage.totals;
	figures[TRIGGER_CPU] = (after[PROCESS_TREE_CPU_NS] - before[PROCESS_TREE_CPU_NS]) / ns;
	figures[TRIGGER_FAULTS] =
		(after[PROCESS_TREE_FAULTS] - before[PROCESS_TREE_FAULTS]) / ns * NS_PER_S;

	then = opening(poller, now->time_ns, SLOW_WINDOW_NS);
	if (!then)
		return;
	struct cpu_ticks host = cpu_ticks_between(then->host, now->host);
	figures[TRIGGER_STEAL] = host.steal / host.total;
	double throttled =
		cpu_ticks_growth(then->cgroup.throttled_periods, now->cgroup.throttled_periods);
	figures[TRIGGER_THROTTLED] =
		throttled ? throttled / cpu_ticks_growth(then->cgroup.periods, now->cgroup.periods)
			  : 0;
}

static void remember(struct trigger_poller *poller, struct trigger_reading reading)
{
	GArray *history = poller->history;
	if (history->len &&
	    reading.time_ns - poller->newest_began_ns < poller->memory_ns / MOST_HISTORY) {
		struct trigger_reading *newest =
			&g_array_index(history, struct trigger_reading, history->len - 1);
		for (int i = 0; i < TRIGGER_FIGURES; i++)
			reading.figures[i] = fmax(reading.figures[i], newest->figures[i]);
		*newest = reading;
		return;
	}
	poller->newest_began_ns = reading.time_ns;
	g_array_append_val(history, reading);
	while (reading.time_ns - g_array_index(history, struct trigger_reading, 0).time_ns >
	       poller->memory_ns)
		g_array_remove_index(history, 0);
}

struct trigger_reading trigger_poller_read(struct trigger_poller *poller)
{
	struct reading now = take_reading(poller);
	struct trigger_reading reading = { .time_ns = now.time_ns, .usage = now.usage };
	for (int i = 0; i < TRIGGER_FIGURES; i++)
		reading.figures[i] = NAN;
	reading.figures[TRIGGER_RSS] = now.usage.rss_bytes;
	add_rates(poller, &now, reading.figures);
	if (poller->readings->len == MOST_READINGS)
		g_array_remove_index(poller->readings, 0);
	g_array_append_val(poller->readings, now);
	remember(poller, reading);
	return reading;
}

void trigger_poller_restart(struct trigger_poller *poller)
{
	g_array_set_size(poller->readings, 0);
}

const GArray *trigger_poller_history(const struct trigger_poller *poller)
{
	return poller->history;
}
