#include "live/lookout.h"

#include "probe/cgroup.h"
#include "probe/cpu_ticks.h"

#include <math.h>

#define QUICK_WINDOW_NS (3 * LOOKOUT_TICK_NS)
// The kernel counts steal in ticks of 10 ms, and throttling in periods of 100 ms.
#define SLOW_WINDOW_NS NS_PER_S
#define MOST_READINGS 64
#define MOST_SIGHTINGS 1000

struct reading {
	uint64_t time_ns;
	struct family_usage usage;
	struct cpu_ticks host;
	struct cgroup_reading cgroup;
};

struct lookout {
	struct family *family;
	pid_t pid;
	bool reads_host, reads_cgroup;
	uint64_t memory_ns, newest_began_ns;
	GArray *readings, *history;
};

uint64_t lookout_window_ns(enum trigger_kind kind)
{
	return kind == TRIGGER_CPU || kind == TRIGGER_FAULTS ? QUICK_WINDOW_NS : SLOW_WINDOW_NS;
}

static struct reading take_reading(const struct lookout *lookout)
{
	struct reading reading = { .host = { .total = NAN, .steal = NAN },
				   .cgroup = { .periods = NAN, .throttled_periods = NAN } };
	reading.usage = family_read(lookout->family);
	reading.time_ns = clock_now_ns();
	if (lookout->reads_host) {
		g_autoptr(GArray) rows = cpu_ticks_read("");
		reading.host = cpu_ticks_find(rows, CPU_TICKS_ALL);
	}
	if (lookout->reads_cgroup)
		reading.cgroup = cgroup_read("", lookout->pid);
	return reading;
}

struct error *lookout_open(struct family *family, pid_t pid, const struct triggers *triggers,
			   uint64_t memory_ns, struct lookout **out)
{
	struct lookout lookout = {
		.family = family,
		.pid = pid,
		.reads_host = triggers_find(triggers, TRIGGER_STEAL),
		.reads_cgroup = triggers_find(triggers, TRIGGER_THROTTLED),
		.memory_ns = memory_ns,
	};
	struct reading first = take_reading(&lookout);
	if (lookout.reads_host && isnan(first.host.steal))
		return error_hint(error_new(FAULT_MEASURE, "this kernel does not count steal"),
				  "leave that trigger out");
	if (lookout.reads_cgroup && isnan(first.cgroup.throttled_periods))
		return error_hint(
			error_new(FAULT_MEASURE,
				  "process %d is in no cgroup whose throttling can be read", pid),
			"leave that trigger out, or give it a CPU limit");
	lookout.readings = g_array_new(FALSE, FALSE, sizeof(struct reading));
	lookout.history = g_array_new(FALSE, FALSE, sizeof(struct sighting));
	g_array_append_val(lookout.readings, first);
	*out = g_memdup2(&lookout, sizeof lookout);
	return NULL;
}

void lookout_close(struct lookout *lookout)
{
	if (!lookout)
		return;
	g_array_unref(lookout->readings);
	g_array_unref(lookout->history);
	g_free(lookout);
}

// The latest reading that is about a window old, or NULL.
static const struct reading *opening(const struct lookout *lookout, uint64_t now_ns,
				     uint64_t window_ns)
{
	for (guint i = lookout->readings->len; i--;) {
		const struct reading *reading =
			&g_array_index(lookout->readings, struct reading, i);
		if (now_ns - reading->time_ns >= window_ns - LOOKOUT_TICK_NS / 2)
			return reading;
	}
	return NULL;
}

static void add_rates(const struct lookout *lookout, const struct reading *now, double *figures)
{
	const struct reading *then = opening(lookout, now->time_ns, QUICK_WINDOW_NS);
	if (!then)
		return;
	double ns = (double)(now->time_ns - then->time_ns);
	const double *before = then->usage.totals, *after = now->usage.totals;
	figures[TRIGGER_CPU] = (after[FAMILY_CPU_NS] - before[FAMILY_CPU_NS]) / ns;
	figures[TRIGGER_FAULTS] = (after[FAMILY_FAULTS] - before[FAMILY_FAULTS]) / ns * NS_PER_S;

	then = opening(lookout, now->time_ns, SLOW_WINDOW_NS);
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

static void remember(struct lookout *lookout, struct sighting sighting)
{
	GArray *history = lookout->history;
	if (history->len &&
	    sighting.time_ns - lookout->newest_began_ns < lookout->memory_ns / MOST_SIGHTINGS) {
		struct sighting *newest =
			&g_array_index(history, struct sighting, history->len - 1);
		for (int i = 0; i < TRIGGER_FIGURES; i++)
			sighting.figures[i] = fmax(sighting.figures[i], newest->figures[i]);
		*newest = sighting;
		return;
	}
	lookout->newest_began_ns = sighting.time_ns;
	g_array_append_val(history, sighting);
	while (sighting.time_ns - g_array_index(history, struct sighting, 0).time_ns >
	       lookout->memory_ns)
		g_array_remove_index(history, 0);
}

struct sighting lookout_read(struct lookout *lookout)
{
	struct reading now = take_reading(lookout);
	struct sighting sighting = { .time_ns = now.time_ns, .usage = now.usage };
	for (int i = 0; i < TRIGGER_FIGURES; i++)
		sighting.figures[i] = NAN;
	sighting.figures[TRIGGER_RSS] = now.usage.rss_bytes;
	add_rates(lookout, &now, sighting.figures);
	if (lookout->readings->len == MOST_READINGS)
		g_array_remove_index(lookout->readings, 0);
	g_array_append_val(lookout->readings, now);
	remember(lookout, sighting);
	return sighting;
}

void lookout_restart(struct lookout *lookout)
{
	g_array_set_size(lookout->readings, 0);
}

const GArray *lookout_history(const struct lookout *lookout)
{
	return lookout->history;
}
