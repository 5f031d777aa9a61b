// The system calls that take a path, and a seccomp filter that holds them.
#pragma once

#include <linux/seccomp.h>
#include <stdbool.h>
#include <stdint.h>

enum path_action {
	PATH_LOOKS_UP,
	PATH_OPENS, // with the flags in the next argument
	PATH_READS, // or may, under another name
	PATH_RUNS,
	PATH_NONE, // the end of a process, at which its program can still be seen
};

struct path_call {
	enum path_action action;
	int folder_fd; // that a relative path starts at, or AT_FDCWD
	uint64_t address;
	int flags; // of open
};

// Holds those calls in this thread and in all that it starts. Gives the listener, or -1.
int path_calls_hold(bool with_lookups);

// False for a call of another architecture.
bool path_calls_decode(const struct seccomp_data *data, struct path_call *call);
