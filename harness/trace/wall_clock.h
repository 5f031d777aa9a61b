// Turns switches and polls into samples of time off the CPU.
//
// Switches give each wait's exact length, and polls the stacks of some waits. So a thread's waits
// are grouped by length, and each group's time is shared among the polls that fell in it. That way
// short waits are not undercounted, though they are the harder to catch.
#pragma once

#include "trace/formats/snapshot.h"
#include "trace/symbols/module_set.h"

// How much of the time between two moments belongs in the profile. `waiter` is the thread, if that
// time is a wait of its own; otherwise 0.
typedef uint64_t time_filter(void *context, pid_t waiter, uint64_t from_ns, uint64_t to_ns);

struct wall_clock;

// The sink gets all records but switches and polls, and the samples that are made from those.
struct wall_clock *wall_clock_new(struct module_set *modules, bool sees_kernel, record_sink *sink,
				  void *context);
void wall_clock_free(struct wall_clock *clock); // Accepts NULL.
void wall_clock_set_filter(struct wall_clock *clock, time_filter *filter, void *context);

// Takes a collector's records, in order.
struct error *wall_clock_take(struct wall_clock *clock, struct record *record);
struct error *wall_clock_finish(struct wall_clock *clock, uint64_t end_ns);
