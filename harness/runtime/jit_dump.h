// Reads a JIT dump.
#pragma once

#include "base/error.h"
#include "base/span.h"

#include <sys/types.h>

#define JIT_LARGEST_FILE (1 << 30)

// A piece of generated code, and when it was at its address.
struct jit_code {
	struct span span;
	const char *name; // as the runtime wrote it
	uint64_t from_ns, until_ns;
	guint order;	      // in its file
	const uint8_t *bytes; // or NULL
	const char *lines;    // the body of its record of lines, or NULL
	size_t lines_size;
};

// Appends a struct jit_code for each load and move, with names that point into `data`. Any bytes
// are accepted: it reads as far as they make sense, since a dump often ends in half a record.
void jit_dump_parse(const char *data, size_t size, GArray *codes);
// The same for folder/jit-PID.dump, if that is there. The caller frees *data, which must be NULL.
struct error *jit_dump_read(const char *folder, pid_t pid, char **data, GArray *codes);
