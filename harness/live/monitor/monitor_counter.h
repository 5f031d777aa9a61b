// The counters that `monitor` can show, in one table.
#pragma once

#include "base/error.h"
#include "live/monitor/process_stats.h"

enum monitor_counter_unit {
	MONITOR_COUNTER_PERCENT,
	MONITOR_COUNTER_BYTES,
	MONITOR_COUNTER_COUNT,
};

struct monitor_counter {
	const char *name;  // as --counters spells it
	const char *alias; // or NULL
	const char *key;   // in JSON
	const char *title;
	enum monitor_counter_unit unit;
	size_t offset; // of its double in struct process_stats
};

// Appends a `const struct monitor_counter *` for each name of "cpu-usage,rss" or
// "System.Runtime[cpu-usage,working-set]". NULL, or a bare "System.Runtime", picks all
// but those that only a .NET runtime reports.
struct error *monitor_counter_select(const char *text, GPtrArray *chosen);
void monitor_counter_select_dotnet(GPtrArray *chosen);
bool monitor_counter_is_dotnet(const struct monitor_counter *counter);

double monitor_counter_value(const struct monitor_counter *counter,
			     const struct process_stats *stats);
// What an unknown value is known to reach, or NAN.
double monitor_counter_lower_bound(const struct monitor_counter *counter,
				   const struct process_stats *stats);
