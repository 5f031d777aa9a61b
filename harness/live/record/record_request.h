// What the user asked of `record`.
#pragma once

#include "probe/sampler.h"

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
