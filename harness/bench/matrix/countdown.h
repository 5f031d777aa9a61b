// The progress line of a long job, with the time that is left.
#pragma once

#include <stdint.h>

struct countdown {
	uint64_t started_ns;
	double steps;
};

struct countdown countdown_start(double steps);
// `done` may hold a part of a step.
void countdown_show(const struct countdown *countdown, double done, const char *operation,
		    const char *scenario);
