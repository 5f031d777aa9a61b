// What a process and its host did over an interval. It needs no perf permission.
#pragma once

#include "base/scoped.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define PROCESS_STATS_BUSIEST 5

struct thread_load {
	pid_t tid;
	char name[16]; // as the thread spelled it; empty if it has just ended
	double cpu_percent;
};

struct cpu_load {
	int cpu;
	double busy_percent, steal_percent;
};

// What could not be measured is NAN. A process is all its threads, and not its children.
struct process_stats {
	struct dotnet_counters *dotnet; // NULL unless the caller has opened them
	double elapsed_seconds;		// since process_stats_open
	double interval_seconds;

	double cpu_percent, user_percent, kernel_percent; // of one core
	double machine_percent;				  // of all online CPUs
	double rss_bytes, threads;
	double minor_faults_per_second, major_faults_per_second;

	double host_percent, steal_percent; // of all online CPUs
	double throttled_percent;	    // of the periods of the process's cgroup
	const struct cpu_load *cpus;	    // valid until the next reading
	size_t cpu_count;

	// These need `with_threads`. A thread takes its count of switches with it when it ends,
	// so an interval in which one did has only the lower bound.
	double switches_per_second, least_switches_per_second;
	struct thread_load busiest[PROCESS_STATS_BUSIEST];
	size_t busiest_count;
};

struct process_stats_reader;

// Starts the first interval. `with_threads` costs a read for each thread at each reading. With
// TARGET_EVERYTHING for a pid, only the host and the runner's own cgroup are read.
struct process_stats_reader *process_stats_open(pid_t pid, bool with_threads);
void process_stats_close(struct process_stats_reader *reader); // Accepts NULL.
DEFINE_SCOPED(process_stats_reader, process_stats_close)

// Ends an interval and starts the next. False once the process has ended.
bool process_stats_read(struct process_stats_reader *reader, struct process_stats *stats);
