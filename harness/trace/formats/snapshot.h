// The records that the kernel would have sent, had we been there from the start.
#pragma once

#include "base/error.h"
#include "probe/record.h"

#include <sys/types.h>

typedef struct error *record_sink(void *context, struct record *record);

// The names of a process's threads, and the code that it has mapped.
struct error *snapshot_process(pid_t pid, record_sink *sink, void *context);
// Where the kernel's code is, if this user may know.
struct error *snapshot_kernel(record_sink *sink, void *context);

// Parses a line of /proc/PID/maps, into which the path then points.
bool snapshot_parse_mapping(const char *line, struct mapping_record *mapping);
