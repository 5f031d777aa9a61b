// One interval of `monitor`, as a row, a screen or JSON. `dials` holds `const struct dial *`.
#pragma once

#include "live/dial.h"

#include <jansson.h>

// No cell holds a space. Sizes are in MiB, and an unknown figure is "-".
void vitals_view_headings(GString *out, const GPtrArray *dials);
void vitals_view_row(GString *out, const GPtrArray *dials, const struct vitals *vitals);

// `in_full` adds the busiest threads and each CPU.
void vitals_view_screen(GString *out, const GPtrArray *dials, const struct vitals *vitals,
			bool in_full);
json_t *vitals_view_json(const GPtrArray *dials, const struct vitals *vitals, bool in_full);
