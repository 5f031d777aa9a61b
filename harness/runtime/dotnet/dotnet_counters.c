#include "runtime/dotnet/dotnet_counters.h"

#include "base/clock.h"
#include "runtime/dotnet/event_pipe.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define STALE_INTERVALS 2

struct report {
	double value;
	uint64_t time_ns;
};

struct dotnet_counters {
	struct event_pipe *pipe;
	uint64_t interval_ns;
	GMutex lock;
	GHashTable *reports;
};

static void take_report(const struct nettrace_event *event, void *context)
{
	struct dotnet_counters *counters = context;
	char *name = strcmp(event->name, "EventCounters") ? NULL : nettrace_text(event, "Name");
	if (!name)
		return;
	struct report report = { nettrace_real(event, "Mean"), clock_now_ns() };
	if (isnan(report.value))
		report.value =
			nettrace_real(event, "Increment") / nettrace_real(event, "IntervalSec");
	g_autofree char *unit = nettrace_text(event, "DisplayUnits");
	if (!g_strcmp0(unit, "MB"))
		report.value *= 1e6;
	g_mutex_lock(&counters->lock);
	g_hash_table_insert(counters->reports, name, g_memdup2(&report, sizeof(report)));
	g_mutex_unlock(&counters->lock);
}

struct error *dotnet_counters_open(pid_t pid, uint64_t interval_ns, struct dotnet_counters **out)
{
	// Whole seconds, since the runtime parses a fraction by its own locale.
	uint64_t seconds = MAX(interval_ns / NS_PER_S, 1);
	SCOPED(dotnet_counters)
	struct dotnet_counters *counters = g_new0(struct dotnet_counters, 1);
	counters->interval_ns = seconds * NS_PER_S;
	counters->reports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_mutex_init(&counters->lock);
	g_autofree char *arguments = g_strdup_printf("EventCounterIntervalSec=%" PRIu64, seconds);
	const struct dotnet_provider providers[] = { { "System.Runtime", 0, 1, arguments }, { 0 } };
	struct event_pipe_spec spec = { .providers = providers,
					.sink = take_report,
					.context = counters };
	TRY(event_pipe_open(pid, &spec, &counters->pipe));
	*out = g_steal_pointer(&counters);
	return NULL;
}

double dotnet_counters_read(struct dotnet_counters *counters, const char *name)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&counters->lock);
	const struct report *report = g_hash_table_lookup(counters->reports, name);
	if (!report || !isfinite(report->value) ||
	    clock_now_ns() - report->time_ns > STALE_INTERVALS * counters->interval_ns)
		return NAN;
	return report->value;
}

void dotnet_counters_close(struct dotnet_counters *counters)
{
	if (!counters)
		return;
	event_pipe_close(counters->pipe);
	g_hash_table_unref(counters->reports);
	g_mutex_clear(&counters->lock);
	g_free(counters);
}
