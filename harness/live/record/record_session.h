// What every recording does, whichever sampler makes it: it has a folder and a target, runs until
// it is stopped, and sees its command out.
#pragma once

#include "live/record/record_request.h"
#include "live/target/guest.h"
#include "store/artifact.h"

struct record_session {
	const struct record_request *request;
	struct artifact *artifact;
	const char *folder; // the hidden one
	struct target target;
	struct guest *guest;	// NULL unless the target is a command
	const char *stopped_by; // "duration", "enter", "signal" or "exit"
};

// Attaches, or holds the command before its exec. Call record_session_cleanup even after an error.
struct error *record_session_open(const struct record_request *request, bool suspends_dotnet,
				  struct record_session *session);
void record_session_cleanup(struct record_session *session);

// Says that it is recording, and returns once it is stopped. The pump is run whenever its
// descriptor is readable, and at least every `tick_ns`.
struct error *record_session_run(struct record_session *session, struct pump pump,
				 uint64_t tick_ns);

// Ends a command, and says how it ended in `ending` and in *how, which the caller frees. For any
// other target *how is NULL.
struct error *record_session_end(struct record_session *session, GString *ending, char **how);

// Puts the folder in place; or, given an error, which it returns, keeps it as <folder>.failed.
struct error *record_session_finish(struct record_session *session, struct error *err);
