// Finds the events of `watch`: crossings, endings, SIGUSR1 and .NET's own.
#pragma once

#include "live/watch/capture.h"
#include "live/watch/crossing.h"

// Starts zeroed.
struct watch_events {
	struct crossing crossings[TRIGGER_MOST];
	uint64_t count;
	bool warned_of_unknown;
};

// From now until the runner ends, SIGUSR1 is an event and not its death.
void watch_events_take_signal(void);

// Each appends a struct event_seen to `found` for each new event.
void watch_events_of_notices(struct watch_events *events, const struct watch_context *watch,
			     GArray *found);
// Takes a reading. Limits that it crosses together make one event.
void watch_events_of_figures(struct watch_events *events, const struct watch_context *watch,
			     GArray *found);
