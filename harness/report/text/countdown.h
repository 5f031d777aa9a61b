// The progress of a long job, with the time that is left: a bar on a terminal, and in a log a line
// now and then.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct countdown {
	uint64_t started_ns, shown_ns;
	double later_ns; // that other work will add, whatever the pace so far
};

struct countdown countdown_start(void);
// Whether it is time to show it again.
bool countdown_is_due(const struct countdown *countdown);
// `share` is of the time since the start and still to come, or NAN if that cannot be told yet.
void countdown_show(struct countdown *countdown, double share, const char *status);
