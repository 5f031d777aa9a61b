// Looks at a thread that is asleep in the kernel, without stopping it. That takes the right to
// trace the thread, which a user has over their own children, and no right to sample the kernel.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct blocked_call {
	long number; // below 0 outside any system call
	uint64_t first_argument, stack_pointer, pc;
};

enum thread_state {
	THREAD_BLOCKED,
	THREAD_RUNNABLE, // on a CPU, or ready for one
	THREAD_GONE,
};

// An error if this user may not look at the process's threads.
struct error *blocked_check(pid_t pid);

int blocked_open(pid_t pid, pid_t tid); // As open does.
enum thread_state blocked_read(int fd, struct blocked_call *call);
// Copies as much of the stack as there is, up to `size`, and gives how much that was.
size_t blocked_copy_stack(pid_t tid, const struct blocked_call *call, void *stack, size_t size);

const char *blocked_call_name(long number);		  // NULL if it is not known
bool blocked_is_on_lock(const struct blocked_call *call); // whose address is the first argument

// The thread of a process or its descendants that is reading from a pipe, given by either end; or
// 0.
pid_t blocked_find_reader(pid_t pid, int pipe);
