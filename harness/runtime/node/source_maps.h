// The real lines of scripts that were transformed before V8 saw them, as TypeScript is by vitest.
// The process leaves jit-PID.lines, with a row for each script: the "mappings" of its source map
// (ECMA-426), a space, and its path.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

struct source_maps;

// It has no scripts if there is no such file. Any bytes are accepted.
struct source_maps *source_maps_load(const char *folder, pid_t pid);
void source_maps_free(struct source_maps *maps);
DEFINE_SCOPED(source_maps, source_maps_free)

// All count from 1, and the path is interned. Gives the same line for a script that was not
// transformed, and 0 for code that has no line in the source.
uint32_t source_maps_line(const struct source_maps *maps, const char *path, uint32_t line,
			  uint32_t column);
