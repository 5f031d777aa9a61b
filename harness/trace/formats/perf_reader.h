// Reads the kernel's records from any perf.data, in order of time and in bounded memory.
#pragma once

#include "trace/formats/perf_header.h"

struct perf_reader;

// A file of another kind, or one whose header is lost, is an error that says so.
struct error *perf_reader_open(const char *path, struct perf_reader **out);
void perf_reader_close(struct perf_reader *reader); // Accepts NULL.
DEFINE_SCOPED(perf_reader, perf_reader_close)

const struct perf_header *perf_reader_header(const struct perf_reader *reader);

// The next record, valid until the next call. At the end, its type is 0. An error only if
// interrupted: damage ends the recording early, as perf_reader_partial then tells.
//
// Mappings have the header's build ids, and each lost sample is told of once. A sample that read
// counters comes once for each that has moved, with the gain as its period. The periods and
// losses add up to less than 2^63.
struct error *perf_reader_next(struct perf_reader *reader, struct record *record);

// At the end: why not all of the recording could be read, interned; or NULL.
const char *perf_reader_partial(const struct perf_reader *reader);
