// The folder that one event of `watch` leaves. Its file `completed` is written last.
#pragma once

#include "job/flight_recorder.h"
#include "live/lookout.h"
#include "model/host.h"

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
struct scene {
	const struct watch_request *request;
	struct ward ward;
	struct family *family;
	struct lookout *lookout;
	struct flight_recorder *recorder; // NULL if there is no trace
	uint64_t armed_ns;
	struct host_load load; // at that time
	bool sees_kernel;
};

// Whether the captures could be put in place. It writes nothing.
struct error *capture_check(const struct watch_request *request);

struct capture;

// Takes at once what will not keep, such as the dump. `number` counts from 1. A dump that fails is
// the error of capture_finish, so that the trace is still saved.
struct error *capture_begin(const struct scene *scene, const struct event_seen *event,
			    uint64_t number, struct capture **out);
// The time that it is to cover.
struct period capture_period(const struct capture *capture);
// Writes the rest, and puts the folder in place; after an error, what there is is in
// <folder>.failed. The caller owns *document.
struct error *capture_finish(struct capture *capture, GString *summary, json_t **document);
void capture_free(struct capture *capture);
DEFINE_SCOPED(capture, capture_free)
