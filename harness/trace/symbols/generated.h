// The names of one process's generated code, from its JIT dump and its perf map.
#pragma once

#include "base/error.h"
#include "runtime/method_name.h"

#include <sys/types.h>

#define GENERATED_LARGEST_FILE (1 << 30)

struct generated;

// Reads folder/jit-PID.dump and folder/perf-PID.map. Either may be missing, and the dump cut
// short. The last line of a map needs no newline: whoever copies one that is still being written
// drops its half line.
struct error *generated_load(const char *folder, pid_t pid, struct generated **out);
void generated_free(struct generated *generated);

// The method whose code was at an address at that time, or NULL. Only a dump has times: in a map,
// the last entry wins. Two functions of one name and module get their places added to their names.
const struct method *generated_find(struct generated *generated, uint64_t address,
				    uint64_t time_ns);
