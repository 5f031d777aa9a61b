// The names of one process's generated code, from its perf map.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

struct generated;

// Reads folder/perf-PID.map. Without that file, there are no names.
struct error *generated_load(const char *folder, pid_t pid, struct generated **out);
void generated_free(struct generated *generated);

// The interned name of the code at an address, or NULL.
const char *generated_find(const struct generated *generated, uint64_t address);
