// The scheduler's account of each thread of a process, cheap to read again and again.
#pragma once

#include <glib.h>
#include <sys/types.h>

struct thread_totals {
	pid_t tid;
	double cpu_ns, switches;
};

struct thread_stats;

// It keeps a file open for each thread, as far as half the limit on open files allows.
struct thread_stats *thread_stats_open(pid_t pid);
void thread_stats_close(struct thread_stats *thread_stats); // Accepts NULL.

// Appends struct thread_totals to an empty array, in no order. `expected` is how many threads the
// process has just said it has: new ones are looked for only if the known ones are not as many.
void thread_stats_read(struct thread_stats *thread_stats, int expected, GArray *threads);
