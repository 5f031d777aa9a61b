// Two live sides that write one file each work on the other's data.
#pragma once

#include "bench/worker/worker.h"

// The interned path of a file that both workers have open or mapped, and that one of them may write
// to other than at its end; or NULL.
const char *shared_file(const struct worker *base, const struct worker *head);

// Whether a worker may write, in that way, to a file that is not its process's own.
bool shared_files_are_written(const struct worker *worker);
