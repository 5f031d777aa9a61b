// A running process as it sees itself, which in a container is not how the runner sees it.
#pragma once

#include "base/error.h"
#include "model/case.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

struct process_view {
	pid_t pid, inner_pid;
	uid_t user;
	uint64_t start_ticks;
	time_t started;
	enum runtime runtime;
};

// False if the process has ended or may not be looked into.
bool process_view_read(pid_t pid, struct process_view *view);
bool process_view_is_alive(const struct process_view *view); // and its pid has not been reused
bool process_view_catches(const struct process_view *view, int signal);

// From the environment that it started with, under either of the names that a runtime reads; NULL
// if unset or empty. The caller frees it.
char *process_view_variable(const struct process_view *view, const char *name);
// Whether its command line or its environment holds this text.
bool process_view_mentions(const struct process_view *view, const char *text);

// An O_PATH descriptor for one of its folders, or -1. Links cannot lead out of its root.
int process_view_open_folder(const struct process_view *view, const char *path);
