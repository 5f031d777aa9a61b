// Runs the `build` line of a worker or command, or the adapter of a suite.
#pragma once

#include "bench/worker/build_process.h"
#include "model/comparison.h"

// Runs the two at once, unless they might get in each other's way. Other runners wait, as
// bench/worker/build_lock.h says. A failure quotes the build's output.
void build_run_sides(struct build builds[SIDES]);

// One build, unless the project has built it already, as it has any suite's.
struct error *build_program(struct project *project, const struct program *program);
