// Event counts over all the threads and children of a target.
#pragma once

#include "model/measurement.h"
#include "probe/handle.h"
#include "probe/probe_target.h"

struct counters;

// Opens an array of struct event, disabled. Events that this host lacks are kept, and read as
// absent. With `user_only`, the kernel's part is left out even where it may be counted.
struct error *counters_open(struct probe_target target, const GArray *events, bool user_only,
			    struct counters **out);
void counters_close(struct counters *counters); // Accepts NULL.
DEFINE_SCOPED(counters, counters_close)

void counters_enable(struct counters *counters, bool enabled);
struct pump counters_pump(struct counters *counters);

// Fills `totals` with a struct counter for each event, over all the time that they were enabled.
struct error *counters_read(struct counters *counters, GArray *totals);

// One event's total from its reading on each PMU. Where it had to share the hardware, the total
// is scaled up to the whole time.
void counters_combine(const struct reading *by_pmu, size_t pmus, struct counter *counter);
