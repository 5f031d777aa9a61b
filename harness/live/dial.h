// The counters that `monitor` can show, in one table.
#pragma once

#include "base/error.h"
#include "live/vitals.h"

enum dial_unit {
	DIAL_PERCENT,
	DIAL_BYTES,
	DIAL_COUNT,
};

struct dial {
	const char *name;  // as --counters spells it
	const char *alias; // or NULL
	const char *key;   // in JSON
	const char *title;
	enum dial_unit unit;
	size_t offset; // of its double in struct vitals
};

// Appends a `const struct dial *` for each name of "cpu-usage,rss" or
// "System.Runtime[cpu-usage,working-set]". NULL, or a bare "System.Runtime", picks all
// but those that only a .NET runtime reports.
struct error *dial_select(const char *text, GPtrArray *chosen);
void dial_select_dotnet(GPtrArray *chosen);
bool dial_is_dotnet(const struct dial *dial);

double dial_value(const struct dial *dial, const struct vitals *vitals);
// What an unknown value is known to reach, or NAN.
double dial_lower_bound(const struct dial *dial, const struct vitals *vitals);
