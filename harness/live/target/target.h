// What `record` and `watch` observe: a running process, the whole machine, or a new command.
#pragma once

#include "probe/probe_target.h"

#include <stdint.h>

struct target {
	struct probe_target target;
	int exit_fd;	  // readable once it has ended; -1 for the machine
	bool is_ours;	  // a command that the runner started
	int gate, report; // pipes to and from a command that has not been released
	const char *program;
};

// Says so if there is no such process, or if it is someone else's. A thread's id means its process.
struct error *target_attach(pid_t pid, struct target *target);
struct target target_everything(void);

struct target_command {
	const char *const *argv;
	const char *const *environment; // NULL for the runner's own
	int output;			// its stdout and stderr; 0 leaves it the runner's
	bool without_input;		// its stdin is /dev/null
	bool ends_with_runner;		// by SIGTERM
};

// Forks a command and holds it before its exec, so that probes can be opened on it. It shares the
// runner's stdin and process group, as it would in a shell, and once released need not end with it.
struct error *target_hold(const struct target_command *command, struct target *target);
// Lets a held command run. One that cannot be executed is an error. Does nothing for any other.
struct error *target_release(struct target *target);

bool target_has_ended(const struct target *target);
// Waits for a command to end, and gives its status as waitpid does. An error only if interrupted.
struct error *target_wait(struct target *target, uint64_t deadline_ns, bool *ended, int *status);

// Leaves it running, unless it is still held. Declare it as TARGET_NONE, and SCOPED(target).
#define TARGET_NONE                                                                                \
	{                                                                                          \
		.exit_fd = -1, .gate = -1, .report = -1                                            \
	}
void target_cleanup(struct target *target);
