// A running process as it sees itself, which in a container is not how the runner sees it.
#pragma once

#include "base/error.h"
#include "model/case.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

struct resident {
	pid_t pid, inner_pid;
	uid_t user;
	uint64_t start_ticks;
	time_t started;
	enum runtime runtime;
};

// False if the process has ended or may not be looked into.
bool resident_read(pid_t pid, struct resident *resident);
bool resident_is_alive(const struct resident *resident); // and its pid has not been reused
bool resident_catches(const struct resident *resident, int signal);

// From the environment that it started with; NULL if unset or empty. The caller frees it.
char *resident_variable(const struct resident *resident, const char *name);
// Whether its command line or its environment holds this text.
bool resident_mentions(const struct resident *resident, const char *text);

// An O_PATH descriptor for one of its folders, or -1. Links cannot lead out of its root.
int resident_open_folder(const struct resident *resident, const char *path);
