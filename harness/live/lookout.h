// The figures that triggers test, read at each tick, and their recent history.
#pragma once

#include "base/clock.h"
#include "live/family.h"

#define LOOKOUT_TICK_NS (50 * NS_PER_MS)

struct sighting {
	uint64_t time_ns;
	double figures[TRIGGER_FIGURES]; // NAN for one that is not known, or not read
	struct family_usage usage;
};

// How far back the figure of that kind looks. For any other kind, a second.
uint64_t lookout_window_ns(enum trigger_kind kind);

struct lookout;

// It reads the host and the cgroup of `pid` only for triggers that ask, and fails if they cannot be
// read. It remembers `memory_ns`.
struct error *lookout_open(struct family *family, pid_t pid, const struct triggers *triggers,
			   uint64_t memory_ns, struct lookout **out);
void lookout_close(struct lookout *lookout); // Accepts NULL.

struct sighting lookout_read(struct lookout *lookout);
// No later rate covers the time until now, in which the target was held still.
void lookout_restart(struct lookout *lookout);

// Of struct sighting, oldest first. In a long history each stands for several, with their highest
// figures.
const GArray *lookout_history(const struct lookout *lookout);
