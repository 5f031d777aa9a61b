// The container that a perf.data is: its header, and its encoded records in the order written.
#pragma once

#include "trace/formats/perf_header.h"

struct perf_file;

// Says what the file is instead, if that can be told.
struct error *perf_file_open(const char *path, struct perf_file **out);
void perf_file_close(struct perf_file *file); // Accepts NULL.
DEFINE_SCOPED(perf_file, perf_file_close)

// Whether the path is a recording of perf's or Windows', be it one that perf_file_open refuses.
bool perf_file_is_one(const char *path);

const struct perf_header *perf_file_header(const struct perf_file *file);

// The next record, decompressed and aligned, and valid until the next call. NULL at the end, or
// where the rest cannot be read.
const struct perf_event_header *perf_file_next(struct perf_file *file);
// Whether such a record stays valid until the file is closed.
bool perf_file_keeps(const struct perf_file *file, const struct perf_event_header *record);
// Ends the file here, because its last record made no sense.
void perf_file_abandon(struct perf_file *file);
// Gives a reason for perf_file_partial, unless there is one already.
void perf_file_note_partial(struct perf_file *file, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Why not all of the recording could be read, interned; or NULL.
const char *perf_file_partial(const struct perf_file *file);
