// Sees which files a job's own processes open, however they were linked and wherever the files are.
// A seccomp filter holds each such call until the runner has read its path: see seccomp_unotify(2).
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

struct file_use {
	bool is_opened; // or run; otherwise it was only looked up
	bool is_written;
	int64_t changed_us; // when the file that was first found there had last changed, or 0
};

// Zero it. It adds up over several jobs.
struct open_trace {
	bool wants_lookups; // such as stat and access, which are many
	// From a real path, which need not exist, to its struct file_use. Python's bytecode stands
	// for its source.
	GHashTable *uses;
	GArray *calls_ns; // of uint64_t: when each call was held
	bool has_missed;
};

void open_trace_cleanup(struct open_trace *trace);

// False before Linux 5.5, and in a sandbox that forbids such a filter or has one of its own.
bool open_trace_is_possible(void);

// Runs the job on another thread, and gives its error. Its processes are slowed, cannot gain
// privileges, and have no io_uring.
struct error *open_trace_run(struct open_trace *trace, struct error *(*job)(void *context),
			     void *context);

bool open_trace_has_opened(const struct open_trace *trace, const char *path);
// About how long the calls since then were held.
double open_trace_cost_ns(const struct open_trace *trace, uint64_t since_ns);
