// The file that the runner shares with the allocation counter in each process of a worker.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define SHARED_COUNTS_VARIABLE "HOT_PATH_COUNTS" // holds its path

enum bypass {
	BYPASS_NONE,
	BYPASS_OWN_MALLOC,
	BYPASS_OWN_NEW,
	BYPASS_SANITIZER,
	BYPASS_GO,
	BYPASS_DEEP_BINDING,
	BYPASS_PYTHON_POOLS,
	BYPASS_COUNT,
};

struct shared_counts {
	// The worker writes this byte: '1' when it pauses, and '0' when it goes on.
	_Atomic char is_untimed;
	_Atomic uint64_t calls, bytes;
	// Starting a program adds one, and the counter takes it off once loaded there. So this ends
	// at 0 only if no program went uncounted.
	_Atomic int64_t awaited;
	_Atomic int bypass;
	int launcher_parent; // the pid whose child is the launcher, which is not counted; or -1
};

#define ALLOCATION_MOST_FRAMES 256
#define ALLOCATION_LOG_WORDS (4 << 20)

struct allocation_sample {
	uint64_t time_ns;
	uint64_t block; // 0 once it is freed
	uint64_t size;
	uint64_t count; // of the allocations that it stands for
	int32_t pid, tid;
	uint64_t depth; // written last
	uint64_t frames[];
};

// For a profile, this follows the counts in the file. All of it is of the time that it was on.
struct allocation_log {
	_Atomic bool is_on, lost_track;
	uint64_t wanted, expected_calls, expected_bytes, seed;
	_Atomic uint64_t calls, bytes, freed_bytes;
	_Atomic uint64_t used, lost;
	uint64_t words[ALLOCATION_LOG_WORDS]; // its samples, end to end
};

// Inside the counter, the one in use. Never NULL.
extern struct shared_counts *own_counts;
