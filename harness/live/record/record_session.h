// What `record` adds to a session, whichever sampler it uses: a folder, a duration and Enter.
#pragma once

#include "live/record/record_request.h"
#include "store/artifact.h"

struct record_session {
	struct session session;
	struct artifact *artifact;
	const char *folder; // the hidden one
};

// As session_open, with a supervised command that also gets these settings.
struct error *record_session_open(const struct record_request *request, enum stage stage,
				  char **settings, struct record_session *record);
void record_session_cleanup(struct record_session *record);

// Says that it is recording, and returns once it is stopped. The pump is run whenever its
// descriptor is readable, and at least every `tick_ns`.
struct error *record_session_run(struct record_session *record, uint64_t duration_ns,
				 struct pump pump, uint64_t tick_ns);

// As session_end, and also says so if a process that was attached to has ended.
struct error *record_session_end(struct record_session *record, GString *text);

// Puts the folder in place; or, given an error, which it returns, keeps it as <folder>.failed.
struct error *record_session_finish(struct record_session *record, struct error *err);
