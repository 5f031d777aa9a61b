#include "live/dial.h"

#include "live/dotnet_counters.h"

#include <math.h>
#include <string.h>

#define PROVIDER "System.Runtime"
#define AT(field) offsetof(struct vitals, field)

static const struct dial dials[] = {
	{ "cpu-usage", "cpu", "cpu_percent", "CPU, of one core", DIAL_PERCENT, AT(cpu_percent) },
	{ "user", NULL, "user_percent", "  in user code", DIAL_PERCENT, AT(user_percent) },
	{ "kernel", NULL, "kernel_percent", "  in the kernel", DIAL_PERCENT, AT(kernel_percent) },
	{ "machine", NULL, "machine_percent", "CPU, of the machine", DIAL_PERCENT,
	  AT(machine_percent) },
	{ "rss", "working-set", "rss_bytes", "Resident memory", DIAL_BYTES, AT(rss_bytes) },
	{ "threads", NULL, "threads", "Threads", DIAL_COUNT, AT(threads) },
	{ "switches", "context-switches", "context_switches_per_second",
	  "Context switches a second", DIAL_COUNT, AT(switches_per_second) },
	{ "faults", "minor-faults", "minor_faults_per_second", "Minor faults a second", DIAL_COUNT,
	  AT(minor_faults_per_second) },
	{ "major-faults", NULL, "major_faults_per_second", "Major faults a second", DIAL_COUNT,
	  AT(major_faults_per_second) },
	{ "host", NULL, "host_percent", "Host busy", DIAL_PERCENT, AT(host_percent) },
	{ "steal", NULL, "steal_percent", "Host steal", DIAL_PERCENT, AT(steal_percent) },
	{ "throttled", NULL, "throttled_percent", "Cgroup periods throttled", DIAL_PERCENT,
	  AT(throttled_percent) },
	{ "gc-heap-size", NULL, "gc_heap_bytes", "GC heap", DIAL_BYTES, AT(dotnet) },
	{ "alloc-rate", NULL, "allocated_bytes_per_second", "Allocated a second", DIAL_BYTES,
	  AT(dotnet) },
	{ "time-in-gc", NULL, "time_in_gc_percent", "Time in GC, at the last one", DIAL_PERCENT,
	  AT(dotnet) },
	{ "gen-0-gc-count", NULL, "gen0_collections_per_second", "Gen 0 collections a second",
	  DIAL_COUNT, AT(dotnet) },
	{ "gen-1-gc-count", NULL, "gen1_collections_per_second", "Gen 1 collections a second",
	  DIAL_COUNT, AT(dotnet) },
	{ "gen-2-gc-count", NULL, "gen2_collections_per_second", "Gen 2 collections a second",
	  DIAL_COUNT, AT(dotnet) },
	{ "exception-count", NULL, "exceptions_per_second", "Exceptions a second", DIAL_COUNT,
	  AT(dotnet) },
	{ "threadpool-thread-count", NULL, "thread_pool_threads", "Thread pool threads", DIAL_COUNT,
	  AT(dotnet) },
	{ "threadpool-queue-length", NULL, "thread_pool_queue", "Thread pool queue", DIAL_COUNT,
	  AT(dotnet) },
};

static void choose(GPtrArray *chosen, const struct dial *dial)
{
	if (!g_ptr_array_find(chosen, dial, NULL))
		g_ptr_array_add(chosen, (void *)dial);
}

static struct error *with_valid_names(struct error *err)
{
	g_autoptr(GString) names = g_string_new(NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(dials); i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", dials[i].name);
	return error_hint(err, "the counters are %s", names->str);
}

static struct error *choose_name(GPtrArray *chosen, const char *name)
{
	bool is_all = !g_ascii_strcasecmp(name, PROVIDER), is_known = false;
	for (const struct dial *dial = dials; dial < dials + G_N_ELEMENTS(dials); dial++) {
		if ((is_all && !dial_is_dotnet(dial)) || !g_ascii_strcasecmp(name, dial->name) ||
		    (dial->alias && !g_ascii_strcasecmp(name, dial->alias))) {
			choose(chosen, dial);
			is_known = true;
		}
	}
	return is_known ? NULL
			: with_valid_names(error_new(FAULT_INPUT, "unknown counter \"%s\"", name));
}

struct error *dial_select(const char *text, GPtrArray *chosen)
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

bool dial_is_dotnet(const struct dial *dial)
{
	return dial->offset == AT(dotnet);
}

void dial_select_dotnet(GPtrArray *chosen)
{
	for (size_t i = 0; i < G_N_ELEMENTS(dials); i++)
		if (dial_is_dotnet(&dials[i]))
			choose(chosen, &dials[i]);
}

double dial_value(const struct dial *dial, const struct vitals *vitals)
{
	if (dial_is_dotnet(dial))
		return vitals->dotnet ? dotnet_counters_read(vitals->dotnet, dial->name) : NAN;
	double value;
	memcpy(&value, (const char *)vitals + dial->offset, sizeof value);
	return value;
}

double dial_lower_bound(const struct dial *dial, const struct vitals *vitals)
{
	return dial->offset == AT(switches_per_second) && isnan(vitals->switches_per_second)
		       ? vitals->least_switches_per_second
		       : NAN;
}
