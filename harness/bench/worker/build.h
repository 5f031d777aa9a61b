// Runs the `build` line of a worker or command.
#pragma once

#include "bench/project/project.h"

#define BUILD_CFLAGS "-g -falign-functions=64"

// Builds take turns, as bench/worker/build_lock.h says. After one that was killed, make is told to
// remake everything. A failure quotes the build's output.
struct error *build_run(struct project *project, const struct program *program);
// The same, unless the project has built it already, as it has any suite's.
struct error *build_program(struct project *project, const struct program *program);
