// Recognises a command that is itself a benchmark runner. It chooses its own iterations to fill a
// time, so its run is no longer when its code is slower.
#pragma once

#include "bench/worker/launch.h"

// The framework's name, or NULL for any other program.
const char *self_timing_framework(const struct launch *launch);
