// One open perf event, on one thread and one CPU. The only user of libperf.
#pragma once

#include "base/error.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define HANDLE_ANY (-1)

struct handle;

// A count, with how long the event was wanted and how long it had a hardware counter.
struct reading {
	uint64_t value, enabled_ns, running_ns;
};

// Returns 0, or the errno of the refusal. One thread at a time, since libperf fails a whole open
// for a single thread that has just ended.
int handle_open(const struct perf_event_attr *attr, pid_t tid, int cpu, struct handle **out);
void handle_close(struct handle *handle); // Accepts NULL.
DEFINE_SCOPED(handle, handle_close)

// An array that closes its handles.
GPtrArray *handle_array_new(void);
// Switches each handle of an array, and the copies that new threads and children inherited.
void handle_array_enable(GPtrArray *handles, bool enabled);

// The attr's read_format must be HANDLE_READ_FORMAT.
#define HANDLE_READ_FORMAT (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
struct error *handle_read(struct handle *handle, struct reading *reading);

uint64_t handle_id(const struct handle *handle);
int handle_fd(const struct handle *handle);

// Maps a ring of `bytes`, a power of two, until the handle is closed. NULL and errno on failure.
struct perf_event_mmap_page *handle_map(struct handle *handle, size_t bytes);
// Sends the handle's records to the ring of another on the same CPU. Returns 0 or an errno.
int handle_redirect(struct handle *handle, const struct handle *ring_owner);

// The numbers of the online CPUs, or of a list such as "0-3,8", as an array of int.
GArray *handle_cpus(const char *list);
