// The latest records of a trace, in bounded memory. What drops out is folded into the state of the
// processes at that moment, so the rest can always be named.
#pragma once

#include "trace/symbols/module_set.h"

struct circular_trace;

struct circular_trace *circular_trace_new(uint64_t most_bytes, struct module_set *modules);
void circular_trace_free(struct circular_trace *trace); // Accepts NULL.
DEFINE_SCOPED(circular_trace, circular_trace_free)

// Copies a collector's record, and drops the oldest to make room.
void circular_trace_add(struct circular_trace *trace, const struct record *record);
void circular_trace_drop_before(struct circular_trace *trace, uint64_t time_ns);
// Takes back a process's samples since it last started or ran a new program.
void circular_trace_withdraw(struct circular_trace *trace, pid_t pid);

// It has every sample after this time, which is 0 if none was dropped.
uint64_t circular_trace_whole_since(const struct circular_trace *trace);

struct period {
	uint64_t from_ns, to_ns;
};

// Writes the samples of a period as a perf.data. `events` are the collector's. Each sampled pid is
// added to the set `pids`, unless that is NULL.
struct error *circular_trace_save(struct circular_trace *trace, struct period period,
				  const GArray *events, const char *path, GHashTable *pids);
