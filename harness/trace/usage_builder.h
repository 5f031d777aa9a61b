// Adds up a perf.data by process.
#pragma once

#include "base/error.h"
#include "model/usage.h"

// A sample's count goes to the process that was running when it was taken, so a trace that read
// its counters at each context switch is exact. The idle task has no row.
struct error *usage_build(const char *path, struct usage **out);
