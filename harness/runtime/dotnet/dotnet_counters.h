// The System.Runtime counters of a running .NET process.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

struct dotnet_counters;

// The runtime reports once in each interval, by its own clock, and at most once a second.
struct error *dotnet_counters_open(pid_t pid, uint64_t interval_ns, struct dotnet_counters **out);
// The latest report of a counter such as "gc-heap-size", with sizes in bytes; one that counts
// events is per second. NAN if there is none yet, or the runtime has stopped reporting.
double dotnet_counters_read(struct dotnet_counters *counters, const char *name);
void dotnet_counters_close(struct dotnet_counters *counters); // Accepts NULL.
DEFINE_SCOPED(dotnet_counters, dotnet_counters_close)
