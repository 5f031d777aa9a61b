// The scheduler's account of each thread of a process, cheap to read again and again.
#pragma once

#include <glib.h>
#include <sys/types.h>

struct thread_totals {
	pid_t tid;
	double cpu_ns, switches;
};

struct roster;

// It keeps a file open for each thread, as far as half the limit on open files allows.
struct roster *roster_open(pid_t pid);
void roster_close(struct roster *roster); // Accepts NULL.

// Appends struct thread_totals to an empty array, in no order. `expected` is how many threads the
// process has just said it has: new ones are looked for only if the known ones are not as many.
void roster_read(struct roster *roster, int expected, GArray *threads);
