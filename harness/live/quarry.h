// What `record` and `watch` observe: a running process, the whole machine, or a new command.
#pragma once

#include "probe/target.h"

#include <stdint.h>

struct quarry {
	struct target target;
	int exit_fd;	  // readable once it has ended; -1 for the machine
	bool is_ours;	  // a command that the runner started
	int gate, report; // pipes to and from a command that has not been released
	const char *program;
};

// Says so if there is no such process, or if it is someone else's. A thread's id means its process.
struct error *quarry_attach(pid_t pid, struct quarry *quarry);
struct quarry quarry_everything(void);

struct quarry_command {
	const char *const *argv;
	const char *const *environment; // NULL for the runner's own
	int output;			// its stdout and stderr; 0 leaves it the runner's
	bool without_input;		// its stdin is /dev/null
	bool ends_with_runner;		// by SIGTERM
};

// Forks a command and holds it before its exec, so that probes can be opened on it. It shares the
// runner's stdin and process group, as it would in a shell, and once released need not end with it.
struct error *quarry_hold(const struct quarry_command *command, struct quarry *quarry);
// Lets a held command run. One that cannot be executed is an error. Does nothing for any other.
struct error *quarry_release(struct quarry *quarry);

bool quarry_has_ended(const struct quarry *quarry);
// Waits for a command to end, and gives its status as waitpid does. An error only if interrupted.
struct error *quarry_wait(struct quarry *quarry, uint64_t deadline_ns, bool *ended, int *status);

// Leaves it running, unless it is still held. Declare it as QUARRY_NONE, and SCOPED(quarry).
#define QUARRY_NONE                                                                                \
	{                                                                                          \
		.exit_fd = -1, .gate = -1, .report = -1                                            \
	}
void quarry_cleanup(struct quarry *quarry);
