// The memory of a process, as a core dump holds it.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct region {
	uint64_t start, size, file_offset;
	uint32_t flags;	    // PF_R, PF_W and PF_X
	char *path;	    // NULL for memory with no file
	uint64_t kept;	    // bytes from its start that belong in the dump
	bool starts_zeroed; // so a page that was never touched need not be read
};

// An array of struct region, in order. As in the kernel's own dumps, what can be read from a file
// again is not kept, nor what was marked with MADV_DONTDUMP.
GArray *core_memory_regions(pid_t tid);

// Copies what is kept of each region, one after another, from `offset` in the file on. Pages of
// zeros, and those that cannot be read, are left as holes.
struct error *core_memory_copy(pid_t tid, const GArray *regions, int file, const char *path,
			       uint64_t offset);
