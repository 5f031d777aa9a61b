// What `watch` waits for: "cpu>80%", "crash", "gen2>100M".
#pragma once

#include "base/error.h"
#include "base/quantity.h"

#include <stdbool.h>

enum trigger_kind {
	// A figure against a limit.
	TRIGGER_CPU,	   // a share of one core
	TRIGGER_RSS,	   // bytes
	TRIGGER_FAULTS,	   // a second
	TRIGGER_STEAL,	   // a share of the machine's time
	TRIGGER_THROTTLED, // a share of the cgroup's periods
	// Something that happens.
	TRIGGER_EXIT,
	TRIGGER_CRASH,
	TRIGGER_SIGNAL,
	TRIGGER_GENERATION, // its limit is in bytes
	TRIGGER_KINDS,
};

#define TRIGGER_FIGURES TRIGGER_EXIT
#define TRIGGER_MOST 16

extern const char *const trigger_names[TRIGGER_KINDS];

struct trigger {
	enum trigger_kind kind;
	bool is_floor; // it fires below the limit
	double limit;
	int generation;
	const char *text; // interned
};

struct triggers {
	unsigned count;
	struct trigger items[TRIGGER_MOST];
};

// One or more, separated by commas, spaces or "or".
struct error *triggers_parse(const char *text, struct triggers *triggers);
// The first of that kind, or NULL.
const struct trigger *triggers_find(const struct triggers *triggers, enum trigger_kind kind);

// A value of a figure, with its unit.
struct quantity_text trigger_format(enum trigger_kind kind, double value);
