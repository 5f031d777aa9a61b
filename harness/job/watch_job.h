// Keeps a circular trace of a process, and saves it when a trigger fires.
#pragma once

#include "model/case.h"
#include "plan/settings.h"

#include <jansson.h>
#include <sys/types.h>

struct watch_request {
	struct watch_settings settings;
	pid_t pid;		 // unused with `argv`
	const char *const *argv; // a command to start, or NULL
	enum runtime runtime;	 // the command's
	int output;		 // its stdout and stderr; 0 leaves it the runner's
	const char *title;
	const char *folder; // with a count above 1, it holds a numbered one for each capture
	const char *const *command_line;
	void (*warn)(const char *format, ...) G_GNUC_PRINTF(1, 2);
	// Is given the summary of each capture as soon as it is complete. May be NULL.
	struct error *(*tell)(const GString *text);
};

// Watches until the last capture, the target's end or a signal, and then waits for a command that
// it started. Gives a document of what happened, and the closing lines for the terminal.
struct error *watch_job_run(const struct watch_request *request, json_t **document,
			    GString *closing);
