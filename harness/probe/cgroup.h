// The limits and throttling of a process's control group, under cgroup v1, v2 or both.
#pragma once

#include <sys/types.h>

// What cannot be read is NAN.
struct cgroup_reading {
	// The tightest from the process's group up to the highest that is mounted here; INFINITY
	// if none of them has a limit.
	double cpu_limit; // in CPUs
	double memory_limit_bytes;
	// Running totals of the group that sets `cpu_limit`, or else of the nearest that counts.
	double periods;
	double throttled_periods;
	double throttled_ns;
};

// `root` is "" for this machine. A `pid` of 0 is this process.
struct cgroup_reading cgroup_read(const char *root, pid_t pid);

// For those who read again and again, since a host of containers has thousands of mounts: the
// lines of mountinfo that matter, which the caller frees, and a reading that is given them.
char *cgroup_mounts(const char *root);
struct cgroup_reading cgroup_read_mounted(const char *root, const char *mounts, pid_t pid);
