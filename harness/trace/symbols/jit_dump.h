// Reads a JIT dump (tools/perf/Documentation/jitdump-specification.txt in Linux).
#pragma once

#include "base/span.h"

// A piece of generated code, and when it was at its address.
struct jit_code {
	struct span span;
	const char *name; // as the runtime wrote it
	uint64_t from_ns, until_ns;
	guint order; // in its file
};

// Appends a struct jit_code for each load and move, with names that point into `data`. Any bytes
// are accepted: it reads as far as they make sense, since a dump often ends in half a record.
void jit_dump_parse(const char *data, size_t size, GArray *codes);
