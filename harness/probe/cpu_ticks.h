// Where the CPUs' time went, from /proc/stat, in clock ticks.
#pragma once

#include <glib.h>

#define CPU_TICKS_ALL (-1)

// total = user + system + idle + steal.
struct cpu_ticks {
	int cpu; // its number, or CPU_TICKS_ALL
	double total;
	double user;   // with nice and guest time
	double system; // with interrupts
	double idle;   // with iowait
	double steal;  // NAN on a kernel that does not count it
	double iowait; // the part of idle that can go backwards
};

// An array of struct cpu_ticks: the whole machine, then each online CPU. Empty if the file is
// unreadable. `root` is "" for this machine.
GArray *cpu_ticks_read(const char *root);

// Every figure is NAN if the CPU has no row, as when it is offline.
struct cpu_ticks cpu_ticks_find(const GArray *rows, int cpu);

// What was added between two readings. A figure that went backwards counts as zero.
struct cpu_ticks cpu_ticks_between(struct cpu_ticks before, struct cpu_ticks after);

// The same for any one running total. NAN if either reading is.
static inline double cpu_ticks_growth(double before, double after)
{
	return after < before ? 0 : after - before;
}
