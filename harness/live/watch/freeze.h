// Holds a process still for a moment. However the runner ends, the kernel lets it go again.
#pragma once

#include "base/error.h"

#include <sys/procfs.h>

struct frozen_thread {
	pid_t tid;
	elf_gregset_t registers;
	elf_fpregset_t float_registers;
};

// `threads` are struct frozen_thread. One that sleeps in the kernel and cannot stop is left out.
typedef struct error *freeze_visitor(void *context, const GArray *threads);

// Calls `visit`, on another thread, while the process is held.
struct error *freeze_during(pid_t pid, freeze_visitor *visit, void *context);

// The error that freeze_during would give for want of permission. It does not stop the process.
struct error *freeze_check(pid_t pid);
