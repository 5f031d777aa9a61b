// .NET's generational analysis: the runtime itself waits for a collection that promotes too much,
// and then writes gcgenaware.PID.nettrace, gcgenaware.PID.dmp or both.
#pragma once

#include "config/settings.h"

#include <sys/types.h>

// The settings that arm a .NET command, which the caller frees. The runtime's files then go to the
// folder for its perf maps.
char **generations_arm(const struct trigger *trigger, const struct watch_settings *settings);

// Gives each process whose files are complete, once.
bool generations_next(const char *folder, pid_t *pid);

// Moves that process's files into a capture. It is an error if one that was asked for is missing.
struct error *generations_gather(const char *folder, pid_t pid, unsigned capture, const char *to);

// For a command that ended with no such event: what is worth a warning, or NULL.
const char *generations_warning(const char *folder, unsigned capture);
