// What `watch` has seen, and where.
#pragma once

#include "live/watch/flight_recorder.h"
#include "live/watch/trigger_poller.h"

#include <jansson.h>

struct event_seen {
	struct trigger trigger;
	uint64_t occurrence; // from 1, with those that were let pass
	uint64_t time_ns;
	uint64_t began_ns;	   // when its condition began to hold
	uint64_t earlier_ended_ns; // the end of this trigger's event before, or 0
	double value;		   // NAN if it has none
	pid_t pid;		   // the process most concerned, or 0
	bool has_status;
	int status; // of that process's end, as from waitpid
};

// What a capture is taken from.
struct watch_context {
	const struct watch_request *request;
	struct session session;
	struct process_tree *tree;
	struct trigger_poller *poller;
	struct flight_recorder *recorder; // NULL if there is no trace
	bool sees_kernel;
};
