#include "live/monitor/monitor_counter.h"

#include "runtime/dotnet/dotnet_counters.h"

#include <math.h>
#include <string.h>

#define PROVIDER "System.Runtime"
#define AT(field) offsetof(struct process_stats, field)

static const struct monitor_counter columns[] = {
	{ "cpu-usage", "cpu", "cpu_percent", "CPU, of one core", MONITOR_COUNTER_PERCENT,
	  AT(cpu_percent) },
	{ "user", NULL, "user_percent", "  in user code", MONITOR_COUNTER_PERCENT,
	  AT(user_percent) },
	{ "kernel", NULL, "kernel_percent", "  in the kernel", MONITOR_COUNTER_PERCENT,
	  AT(kernel_percent) },
	{ "machine", NULL, "machine_percent", "CPU, of the machine", MONITOR_COUNTER_PERCENT,
	  AT(machine_percent) },
	{ "rss", "working-set", "rss_bytes", "Resident memory", MONITOR_COUNTER_BYTES,
	  AT(rss_bytes) },
	{ "threads", NULL, "threads", "Threads", MONITOR_COUNTER_COUNT, AT(threads) },
	{ "switches", "context-switches", "context_switches_per_second",
	  "Context switches a second", MONITOR_COUNTER_COUNT, AT(switches_per_second) },
	{ "faults", "minor-faults", "minor_faults_per_second", "Minor faults a second",
	  MONITOR_COUNTER_COUNT, AT(minor_faults_per_second) },
	{ "major-faults", NULL, "major_faults_per_second", "Major faults a second",
	  MONITOR_COUNTER_COUNT, AT(major_faults_per_second) },
	{ "host", NULL, "host_percent", "Host busy", MONITOR_COUNTER_PERCENT, AT(host_percent) },
	{ "steal", NULL, "steal_percent", "Host steal", MONITOR_COUNTER_PERCENT,
	  AT(steal_percent) },
	{ "throttled", NULL, "throttled_percent", "Cgroup periods throttled",
	  MONITOR_COUNTER_PERCENT, AT(throttled_percent) },
	{ "gc-heap-size", NULL, "gc_heap_bytes", "GC heap", MONITOR_COUNTER_BYTES, AT(dotnet) },
	{ "alloc-rate", NULL, "allocated_bytes_per_second", "Allocated a second",
	  MONITOR_COUNTER_BYTES, AT(dotnet) },
	{ "time-in-gc", NULL, "time_in_gc_percent", "Time in GC, at the last one",
	  MONITOR_COUNTER_PERCENT, AT(dotnet) },
	{ "gen-0-gc-count", NULL, "gen0_collections_per_second", "Gen 0 collections a second",
	  MONITOR_COUNTER_COUNT, AT(dotnet) },
	{ "gen-1-gc-count", NULL, "gen1_collections_per_second", "Gen 1 collections a second",
	  MONITOR_COUNTER_COUNT, AT(dotnet) },
	{ "gen-2-gc-count", NULL, "gen2_collections_per_second", "Gen 2 collections a second",
	  MONITOR_COUNTER_COUNT, AT(dotnet) },
	{ "exception-count", NULL, "exceptions_per_second", "Exceptions a second",
	  MONITOR_COUNTER_COUNT, AT(dotnet) },
	{ "threadpool-thread-count", NULL, "thread_pool_threads", "Thread pool threads",
	  MONITOR_COUNTER_COUNT, AT(dotnet) },
	{ "threadpool-queue-length", NULL, "thread_pool_queue", "Thread pool queue",
	  MONITOR_COUNTER_COUNT, AT(dotnet) },
};

static void choose(GPtrArray *chosen, const struct monitor_counter *counter)
{
	if (!g_ptr_array_find(chosen, counter, NULL))
		g_ptr_array_add(chosen, (void *)counter);
}

static struct error *with_valid_names(struct error *err)
{
	g_autoptr(GString) names = g_string_new(NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", columns[i].name);
	return error_hint(err, "the counters are %s", names->str);
}

static struct error *choose_name(GPtrArray *chosen, const char *name)
{
	bool is_all = !g_ascii_strcasecmp(name, PROVIDER), is_known = false;
	for (const struct monitor_counter *counter = columns;
	     counter < columns + G_N_ELEMENTS(columns); counter++) {
		if ((is_all && !monitor_counter_is_dotnet(counter)) ||
		    !g_ascii_strcasecmp(name, counter->name) ||
		    (counter->alias && !g_ascii_strcasecmp(name, counter->alias))) {
			choose(chosen, counter);
			is_known = true;
		}
	}
	return is_known ? NULL
			: with_valid_names(error_new(FAULT_INPUT, "unknown counter \"%s\"", name));
}

struct error *monitor_counter_select(const char *text, GPtrArray *chosen)
{
	g_autoptr(GRegex) group = g_regex_new("System\\.Runtime\\s*\\[([^][]*)\\]",
					      G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	g_autofree char *flat =
		g_regex_replace(group, text ? text : PROVIDER, -1, 0, ",\\1,", 0, NULL);
	g_auto(GStrv) names = g_strsplit_set(flat, ", \t", -1);
	for (char **name = names; *name; name++)
		if (**name)
			TRY(choose_name(chosen, *name));
	return chosen->len ? NULL : with_valid_names(error_new(FAULT_INPUT, "no counter is named"));
}

bool monitor_counter_is_dotnet(const struct monitor_counter *counter)
{
	return counter->offset == AT(dotnet);
}

void monitor_counter_select_dotnet(GPtrArray *chosen)
{
	for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
		if (monitor_counter_is_dotnet(&columns[i]))
			choose(chosen, &columns[i]);
}

double monitor_counter_value(const struct monitor_counter *counter,
			     const struct process_stats *stats)
{
	if (monitor_counter_is_dotnet(counter))
		return stats->dotnet ? dotnet_counters_read(stats->dotnet, counter->name) : NAN;
	double value;
	memcpy(&value, (const char *)stats + counter->offset, sizeof value);
	return value;
}

double monitor_counter_lower_bound(const struct monitor_counter *counter,
				   const struct process_stats *stats)
{
	return counter->offset == AT(switches_per_second) && isnan(stats->switches_per_second)
		       ? stats->least_switches_per_second
		       : NAN;
}
