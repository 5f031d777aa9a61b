// Events by the names that perf gives them.
#pragma once

#include "base/error.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

struct event {
	const char *name; // interned
	uint32_t type;
	uint64_t config;
};

// Parses names separated by commas into an array of struct event that starts with task-clock,
// which every other figure is set against. NULL gives the usual events.
struct error *event_parse_list(const char *names, GArray **events);

// The names that a list may have, in turn; NULL past the last.
const char *event_known_name(size_t index);

// The interned name of an attr's event.
const char *event_name(const struct perf_event_attr *attr);

static inline bool event_is_software(const struct event *event, uint64_t config)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config == config;
}

// The attrs, with type and config alone, that together cover an event on every CPU: one for each
// kind of core on a hybrid machine, and otherwise one. `root` is "", or a folder that has a sys/.
GArray *event_attrs(const char *root, const struct event *event);
