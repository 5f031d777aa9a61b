// Records a running process, the whole machine or a command into an artifact folder.
#pragma once

#include "probe/sampler.h"

#include <jansson.h>

#define RECORD_FREQUENCY_HZ 499

struct record_request {
	pid_t pid;		 // or TARGET_EVERYTHING; unused with `argv`
	const char *const *argv; // a command to start, or NULL
	enum runtime runtime;	 // the command's
	int echo;		 // the descriptor that its output is passed on to
	const char *title;
	uint64_t duration_ns; // 0 for no limit
	struct sampler_spec spec;
	const char *folder;
	const char *const *command_line;
	void (*warn)(const char *format, ...) G_GNUC_PRINTF(1, 2);
};

// Records until the duration is over, Enter is pressed on a terminal, a signal arrives or the
// target ends. Gives the document of result.json, and a summary for the terminal. After a failure,
// what was recorded is in <folder>.failed.
struct error *record_job_run(const struct record_request *request, json_t **document,
			     GString *summary);
