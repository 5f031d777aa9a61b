// Whom a probe watches, and how it is kept up with.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

#define TARGET_EVERYTHING (-1) // as a pid: the whole machine

// A process with its threads and descendants: those that exist, and those to come.
struct probe_target {
	pid_t pid;
	// The process only starts the programs of interest, and its own work is left out.
	bool is_launcher;
	bool is_running; // so it may start threads while a probe is being opened
};

// Work that must go on while a probe is enabled, or the kernel's rings overflow. Whoever waits
// calls `run` when `fd` is readable. With no `run` there is nothing to do.
struct pump {
	int fd;
	struct error *(*run)(void *context);
	void *context;
};
