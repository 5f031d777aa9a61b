// The perf maps and JIT dumps that processes leave in /tmp.
#pragma once

#include "base/error.h"

#include <sys/types.h>
#include <time.h>

// Moves into `folder`, or removes if that is NULL, those of a process that the runner started at
// `started`. Files that are older, or another user's, are not that process's, and are left alone.
struct error *map_files_collect(pid_t pid, time_t started, const char *folder);
