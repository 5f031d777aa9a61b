// Turns a sample's copied stack into a call chain.
#pragma once

#include "model/case.h"
#include "trace/unwind/machine.h"

#define UNWIND_MOST_FRAMES 4096

struct chain {
	uint64_t addresses[UNWIND_MOST_FRAMES];
	size_t length;
};

// Points the sample at a chain in `room`: the kernel's frames, then the user's by their unwind
// tables, or as `unwinding` says where code has none. A sample with no copied stack keeps its own.
// False if the copy did not lead to the thread's entry.
bool unwind_sample(struct machine *machine, enum unwinding unwinding, struct record *record,
		   struct chain *room);
