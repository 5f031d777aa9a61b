// The threads in which a worker's runtime compiles.
#pragma once

#include "model/case.h"

#include <sys/types.h>

// Zero it.
struct compilers {
	bool are_running;
	double cpu_ns; // of those that are alive

	GArray *tids;
	uint64_t found_ns;
};

// Cheap enough for every batch, and so it may be late to see a new thread.
void compilers_read(struct compilers *compilers, enum runtime runtime, pid_t pid);
void compilers_cleanup(struct compilers *compilers);
