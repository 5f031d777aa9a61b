// Writes a perf.data that stock perf reads: call chains of real addresses, and no copied stacks.
#pragma once

#include "base/error.h"
#include "model/host.h"
#include "probe/record.h"

struct perf_writer;

// `events` are the struct stream_event that the records come from.
struct error *perf_writer_open(const char *path, const GArray *events, struct perf_writer **out);

// Takes samples, mappings, names, forks, exits, switches and losses, in order of time, and no
// others.
struct error *perf_writer_add(struct perf_writer *writer, const struct record *record);

struct error *perf_writer_finish(struct perf_writer *writer);
void perf_writer_close(struct perf_writer *writer); // Accepts NULL.
DEFINE_SCOPED(perf_writer, perf_writer_close)

// For records that were taken on another host, which must outlive the writer.
void perf_writer_set_origin(struct perf_writer *writer, const struct host *origin);
