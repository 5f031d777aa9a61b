// The folder that one event of `watch` leaves. Its file `completed` is written last.
#pragma once

#include "live/watch/watch_context.h"

// Whether the captures could be put in place. It writes nothing.
struct error *capture_check(const struct watch_request *request);

struct capture;

// Takes at once what will not keep, such as the dump. `number` counts from 1. A dump that fails is
// the error of capture_finish, so that the trace is still saved.
struct error *capture_begin(const struct watch_context *watch, const struct event_seen *event,
			    uint64_t number, struct capture **out);
// The time that it is to cover.
struct period capture_period(const struct capture *capture);
// Writes the rest, and puts the folder in place; after an error, what there is is in
// <folder>.failed. The caller owns *document.
struct error *capture_finish(struct capture *capture, GString *summary, json_t **document);
void capture_free(struct capture *capture);
DEFINE_SCOPED(capture, capture_free)
