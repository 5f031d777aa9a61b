// What `record` and `watch` share: a target, the loop that waits on it, its perf maps and its end.
#pragma once

#include "live/target/target.h"
#include "model/host.h"
#include "runtime/naming.h"

struct session_request {
	struct target_spec target;
	const char *title;
	const char *folder;
	const char *const *command_line; // the runner's own
	void (*warn)(const char *format, ...) G_GNUC_PRINTF(1, 2);
	int *command_code; // unless NULL, gets that of a command which ends by itself, as a shell
			   // has it
};

struct session {
	const struct session_request *request;
	struct target target;
	struct namer *namer;
	uint64_t began_ns;
	struct host_load load;	// at that time
	const char *stopped_by; // "signal", "exit", or a reason that a step gave
	int signal;
	const char *command_ended; // "exited with code 3", once session_end has seen that
};

// As target_open. Call session_cleanup even after an error; it accepts a zeroed session.
struct error *session_open(const struct session_request *request, struct target_options options,
			   struct session *session);
void session_cleanup(struct session *session);

// Starts the clock, and releases a command. Open the probes first.
struct error *session_begin(struct session *session);
double session_seconds(const struct session *session);
void session_read_host(const struct session *session, struct host *host); // with its load since

struct session_loop {
	struct pollfd fds[2]; // a step may read and change them
	uint64_t tick_ns;
	uint64_t end_ns; // when to stop, or 0
	// Runs at each tick, when a descriptor is ready, and once more when the session is stopped.
	// No signal interrupts it. It may set `stopped_by`.
	struct error *(*step)(void *context, bool is_tick);
	void *context;
};

// Returns once the session is stopped.
struct error *session_run(struct session *session, struct session_loop *loop);

// Stops a supervised command, or waits for any other. If it ended, appends a line on how.
struct error *session_end(struct session *session, GString *text);

// As namer_add, for a process of a target that was running already. A failure is only warned of.
void session_name_process(struct session *session, pid_t pid);
// Call it for each sampled process, and then namer_collect: the folder then has their perf maps.
struct error *session_keep_maps(struct session *session, pid_t pid, const char *folder);
