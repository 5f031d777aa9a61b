// crash.txt: how a worker or a command died, and where.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

struct crash {
	const char *what;  // "The worker was killed by SIGSEGV (Segmentation fault)"
	const char *phase; // "during set-up"
	pid_t pid;
	const char *notes_folder; // the one given to environment_send_maps
	int log;		  // a readable descriptor of its output, or -1
};

// Takes over an environment, and returns it changed so that a process that dies of a fault leaves
// a note of its stack in the folder for its maps.
char **crash_arm(char **environment);
bool crash_left_note(const char *notes_folder);

// Writes all of folder/crash.txt but the host.
struct error *crash_write(const struct crash *crash, const char *folder);
