// The figures that triggers test, read at each tick, and their recent history.
#pragma once

#include "base/clock.h"
#include "live/watch/process_tree.h"

#define TRIGGER_POLLER_TICK_NS (50 * NS_PER_MS)

struct trigger_reading {
	uint64_t time_ns;
	double figures[TRIGGER_FIGURES]; // NAN for one that is not known, or not read
	struct process_tree_usage usage;
};

// How far back the figure of that kind looks. For any other kind, a second.
uint64_t trigger_poller_window_ns(enum trigger_kind kind);

struct trigger_poller;

// It reads the host and the cgroup of `pid` only for triggers that ask, and fails if they cannot be
// read. It remembers `memory_ns`.
struct error *trigger_poller_open(struct process_tree *tree, pid_t pid,
				  const struct triggers *triggers, uint64_t memory_ns,
				  struct trigger_poller **out);
void trigger_poller_close(struct trigger_poller *poller); // Accepts NULL.

struct trigger_reading trigger_poller_read(struct trigger_poller *poller);
// No later rate covers the time until now, in which the target was held still.
void trigger_poller_restart(struct trigger_poller *poller);

// Of struct trigger_reading, oldest first. In a long history each stands for several, with their
// highest figures.
const GArray *trigger_poller_history(const struct trigger_poller *poller);
