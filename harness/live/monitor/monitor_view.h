// One interval of `monitor`, as a row, a screen or JSON. `columns` holds `const struct
// monitor_counter *`.
#pragma once

#include "live/monitor/monitor_counter.h"

#include <jansson.h>

// No cell holds a space. Sizes are in MiB, and an unknown figure is "-".
void monitor_view_headings(GString *out, const GPtrArray *columns);
void monitor_view_row(GString *out, const GPtrArray *columns, const struct process_stats *stats);

// `in_full` adds the busiest threads and each CPU.
void monitor_view_screen(GString *out, const GPtrArray *columns, const struct process_stats *stats,
			 bool in_full);
json_t *monitor_view_json(const GPtrArray *columns, const struct process_stats *stats,
			  bool in_full);
