// Child processes.
#pragma once

#include "base/error.h"

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

#define CHILD_DESCRIPTORS 5

enum child_kind {
	CHILD_ISOLATED, // leads a process group, which ends with it and with the runner
	// The rest share the runner's group and descriptors, as they would in a shell.
	CHILD_DEPENDENT,   // gets SIGTERM if the runner dies
	CHILD_INDEPENDENT, // may outlive the runner
};

struct child_spec {
	enum child_kind kind;
	const char *const *argv;	// argv[0] is looked up on the PATH of `environment`
	const char *const *environment; // NULL for the runner's own
	const char *folder;		// NULL for the current one
	const cpu_set_t *cpus;		// NULL for any
	bool has_fixed_addresses;	// where the kernel allows it
	bool ends_daemons; // descendants that leave its group still end with the runner
	bool clears_up;	   // the guardian tries group_interrupt before it kills it
	// What the child gets as its descriptors 0 to 4. An isolated one gets no others, and 0
	// means /dev/null for its first three, and nothing for the rest.
	int descriptors[CHILD_DESCRIPTORS];
};

struct child {
	pid_t pid;   // 0 once it has been reaped
	int exit_fd; // readable once it has exited
	int channel; // to a child that is held, or -1
	int status;  // as from waitpid, once reaped
	struct rusage usage;
	enum child_kind kind;
	bool clears_up;
	bool has_ticker;
	timer_t ticker; // see child_stop
};

// A program that cannot be executed is an error here, not an exit code later.
struct error *child_start(const struct child_spec *spec, struct child *child);
// The same in two steps, so that probes can be opened before the exec. The second sets errno if
// it fails.
struct error *child_hold(const struct child_spec *spec, struct child *child);
bool child_release(struct child *child);

// Waits for the exit until clock_now_ns() reaches the deadline. An error only if interrupted.
struct error *child_wait(struct child *child, uint64_t deadline_ns, bool *exited);

// Stops an isolated child and its group, and waits until all its threads have stopped, or it has
// ended. False if the time ran out, or the runner was interrupted.
bool child_stop(struct child *child, uint64_t timeout_ns);

// Call this just before an isolated child is asked to end. The processes that it leaves in its
// group are then reaped with it, so their CPU time counts as that of the runner's children.
void child_adopt_orphans(void);

// Kills and reaps it, with any group that it leads; but an independent one is reaped only if it has
// ended. Accepts a zeroed or reaped one.
// `SCOPED(child) struct child child = { 0 };` does so at the end of the scope.
void child_cleanup(struct child *child);

// "exited with code 3", "was killed by SIGSEGV (Segmentation fault)". The caller frees it.
char *child_describe_status(int status);

// Runs a program to its end, with no time limit. It is an error, which quotes the end of its
// stderr, unless it exits 0. `output` gets its stdout; if NULL, stdout is taken with stderr.
struct error *child_run(const struct child_spec *spec, char **output);
// Its start and its end, for a caller that does the waiting. *log, which the caller closes, gets
// the child's stderr, and its stdout unless the spec has a place for that.
struct error *child_start_logged(const struct child_spec *spec, struct child *child, int *log);
struct error *child_check_status(const struct child *child, const char *name, int log);
