// Runs the `build` line of a worker or command.
#pragma once

#include "plan/project.h"

#define BUILD_CFLAGS "-g -falign-functions=64"

// Builds of one folder take turns, also between runners. A failure quotes the build's output.
struct error *build_program(struct project *project, const struct program *program);
