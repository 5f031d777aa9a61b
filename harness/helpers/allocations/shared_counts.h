// The file that the runner shares with the allocation counter in each process of a worker.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define SHARED_COUNTS_VARIABLE "HOT_PATH_COUNTS" // holds its path

enum bypass {
	BYPASS_NONE,
	BYPASS_OWN_MALLOC,
	BYPASS_OWN_NEW,
	BYPASS_SANITIZER,
	BYPASS_GO,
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

// Inside the counter, the one in use. Never NULL.
extern struct shared_counts *own_counts;
