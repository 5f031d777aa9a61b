// The process that `watch` looks after. Unlike a guest, a command keeps the runner's streams, and
// is never cut short.
#pragma once

#include "live/target/target.h"
#include "live/watch/watch_request.h"

struct ward {
	struct target target;
	// For a command, where its runtimes write their maps and analyses, and a crash its note.
	char *scratch;
	time_t started;
	bool is_released;
};

// Attaches, or holds the command before its exec. Call ward_cleanup even after an error.
struct error *ward_open(const struct watch_request *request, struct ward *ward);
struct error *ward_release(struct ward *ward);

// Waits for a command that was released, and gives its status as waitpid does. A signal that the
// runner has taken (or 0), or takes now, is passed on to it. False for any other process, and after
// a second signal.
bool ward_await(struct ward *ward, int signal, int *status);

void ward_cleanup(struct ward *ward);
