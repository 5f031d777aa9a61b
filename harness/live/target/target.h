// What a live command observes: a running process, the whole machine, or a command that it starts.
#pragma once

#include "base/child.h"
#include "probe/probe_target.h"
#include "runtime/runtime.h"

#include <poll.h>

struct target_spec {
	pid_t pid;		 // or TARGET_EVERYTHING; unused with `argv`
	const char *const *argv; // a command to start, with perf maps on; or NULL
	enum runtime runtime;	 // the command's
	int output;		 // gets its stdout and stderr; 0 leaves it the runner's
};

// For a command.
struct target_options {
	// Makes it supervised: its output is copied to worker.log there, it may not read a
	// terminal, and it ends with the runner. Otherwise it is never cut short.
	const char *log_folder;
	bool notes_crashes; // as crash_arm
	enum stage stage;   // on top of STAGE_RUN
	char **settings;    // further "NAME=value" lines, or NULL
};

struct target {
	struct probe_target probe;
	int exit_fd; // readable once it has ended; -1 for the machine

	// The rest is for a command.
	const char *program; // NULL for any other target
	struct child child;
	char *scratch; // gets its perf maps, .NET's analyses and crash notes
	time_t started;
	const char *log_folder;
	int pipe, echo, log; // supervised output goes from the first to the other two
};

// Attaches, or holds the command before its exec. A thread's id means its process. Call
// target_cleanup even after an error.
struct error *target_open(const struct target_spec *spec, struct target_options options,
			  struct target *target);
// Lets a held command run. One that cannot be executed is an error. Does nothing for any other.
struct error *target_release(struct target *target);
// Kills a supervised command, and leaves any other process running. Accepts a zeroed target.
void target_cleanup(struct target *target);

bool target_has_ended(const struct target *target);

// As interrupt_poll on two descriptors, but also returns when the target ends or prints. A signal
// is no error here. `others` may be NULL.
struct error *target_poll(struct target *target, struct pollfd others[2], uint64_t deadline_ns);

// These two wait for a command's end, and leave its status in `child`. `signal` is the one that the
// runner has taken, or 0.

// For a supervised one. Sends SIGTERM, and SIGKILL five seconds later. If it died of a signal that
// nobody here sent, writes crash.txt, less the host.
struct error *target_stop(struct target *target, int signal);
// For any other. Passes on that signal, or one that comes now. False after a second signal.
bool target_await(struct target *target, int signal);
