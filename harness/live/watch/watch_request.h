// What the user asked of `watch`.
#pragma once

#include "config/settings.h"
#include "model/case.h"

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
