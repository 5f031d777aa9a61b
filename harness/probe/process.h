// What /proc says of a process. One that has ended gives false, or an empty array.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// From /proc/PID/stat. Times are in clock ticks.
struct process_stat {
	char name[64];
	char state;
	pid_t parent;
	uint64_t minor_faults, major_faults;
	uint64_t child_faults; // of both kinds, in children that it has reaped
	uint64_t user_ticks, kernel_ticks;
	uint64_t child_user_ticks, child_kernel_ticks; // of children that it has reaped
	int threads;
	uint64_t start_ticks;
	uint64_t rss_pages;
	int cpu; // where it last ran
	bool is_kernel_thread;
};

bool process_stat_parse(const char *text, struct process_stat *stat);
bool process_stat_read(pid_t pid, struct process_stat *stat);

// Opens /proc/PID/NAME, as open does.
int process_open(pid_t pid, const char *name, int flags);

// Arrays of pid_t, which the caller frees.
GArray *process_list(void);
GArray *process_threads(pid_t pid);
GArray *process_with_descendants(pid_t pid);   // the process, then its living descendants
GArray *process_descendant_threads(pid_t pid); // the threads of all those

// The exact CPU time of all its threads, living and dead; NAN if it has ended.
double process_cpu_ns(pid_t pid);

// Running totals over a process and its descendants.
struct process_usage {
	uint64_t cpu_ns;	   // exact, but for `reaped_ns`, which it includes
	uint64_t reaped_ns;	   // of children that have ended; known only to the tick
	uint64_t ended_threads_ns; // of living processes; included too
	uint64_t waiting_ns;	   // that living threads spent ready to run, with no CPU
	uint64_t user_ticks, kernel_ticks;
};

struct process_usage process_total_usage(pid_t pid);

uint64_t process_tick_ns(void);

// The most memory that the process has had resident since its exec, or NAN.
double process_peak_rss_bytes(pid_t pid);
