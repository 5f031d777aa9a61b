// Keeps a circular trace of a process, and saves it when a trigger fires.
#pragma once

#include "live/watch/watch_request.h"

#include <jansson.h>

// Watches until the last capture, the target's end or a signal, and then waits for a command that
// it started. Gives a document of what happened, and the closing lines for the terminal.
struct error *watch_job_run(const struct watch_request *request, json_t **document,
			    GString *closing);
