// The perf maps and JIT dumps that a process writes: perf-PID.map and jit-PID.dump.
#pragma once

#include "base/error.h"
#include "probe/record.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

// Where those of a process that the runner started may be. Files that are older than `started`,
// or another user's, are not that process's: they are neither read nor removed.
struct map_source {
	const char *folder;
	pid_t pid;
	time_t started;
	const uid_t *owner; // for another process, its user; root's files then count too
};

// Open files, which stay readable after their process or its container has gone.
struct held_maps {
	int fds[2];
};
#define HELD_MAPS_NONE ((struct held_maps){ { -1, -1 } })

// Ask before telling a runtime to write them: it would follow a link that someone has planted.
struct error *map_files_check_free(struct map_source source);

void map_files_hold(struct map_source source, struct held_maps *held); // May be called again.
struct error *map_files_copy_held(const struct held_maps *held, pid_t pid, const char *folder);
void held_maps_cleanup(struct held_maps *held);

struct error *map_files_copy(struct map_source source, const char *folder);
void map_files_remove(struct map_source source);
uint64_t map_files_size(struct map_source source); // Of both; 0 if there is neither.

// The size of a map less the half line that its process was writing, whose name is cut short.
size_t map_files_whole_lines(const char *map, size_t size);

// Whether a path is that of a JIT dump.
bool map_files_is_dump(const char *path);

// `perf inject` opens a dump by its mapped path, and the one that will last is beside perf.data. So
// this points the mapping of a dump there, and gives the new path to free; otherwise NULL.
char *map_files_localize(struct record *record);
