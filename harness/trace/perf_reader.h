// Reads the records of a perf.data.
#pragma once

#include "base/error.h"
#include "trace/record.h"

struct perf_reader;

struct error *perf_reader_open(const char *path, struct perf_reader **out);
void perf_reader_close(struct perf_reader *reader); // Accepts NULL.
DEFINE_SCOPED(perf_reader, perf_reader_close)

// The first event of the recording.
const struct perf_event_attr *perf_reader_attr(const struct perf_reader *reader);

// The next record, valid until the next call. At the end, its type is 0.
struct error *perf_reader_next(struct perf_reader *reader, struct record *record);
