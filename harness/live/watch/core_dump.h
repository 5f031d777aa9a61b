// An ELF core file of a running process, which gdb opens as it would the kernel's.
#pragma once

#include "base/error.h"

#include <sys/types.h>

// The process is held still meanwhile, as live/watch/freeze.h says, and then runs on. Only the
// owner may read the file. After an error there is none.
struct error *core_dump_write(pid_t pid, const char *path);
