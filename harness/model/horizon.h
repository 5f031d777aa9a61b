// How much of a process's life a measurement covers, and how two sides share the machine.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

// The first so many iterations of a fresh process, or those that fill a time. At most one is set.
struct horizon {
	uint64_t iterations, duration_ns;
};

enum schedule {
	SCHEDULE_UNSET,
	SCHEDULE_AUTO,
	SCHEDULE_TURNS, // both sides are alive, and the one that waits is stopped
	SCHEDULE_SOLO,	// one process at a time, which is never stopped
	SCHEDULE_COUNT,
};

// As the command line, scenario files and JSON spell them.
extern const char *const schedule_names[SCHEDULE_COUNT];

struct error *horizon_parse(const char *text, struct horizon *horizon);
struct error *schedule_parse(const char *text, enum schedule *schedule);

static inline bool horizon_is_set(struct horizon horizon)
{
	return horizon.iterations || horizon.duration_ns;
}

// The iterations that fill about that time, to one significant digit. Two runs then nearly always
// choose the same number, and a cost that is paid at round intervals is met a whole number of
// times.
uint64_t horizon_iterations(double ns_per_op, double duration_ns);
