// A small process that outlives the runner, however that ends, to clear up after it.
#pragma once

#include "base/error.h"

#include <sys/types.h>

// Call once, early, while the runner is small. Until then the calls below do nothing.
struct error *guardian_start(void);
// Lets the guardian clear up, and waits for it.
void guardian_finish(void);

// A watched process group is killed, and a watched path removed, when the runner is gone.
void guardian_watch_group(pid_t group);
void guardian_forget_group(pid_t group);
void guardian_watch_path(const char *path);
void guardian_forget_path(const char *path);
// Removes a watched path now, and forgets it. Accepts NULL.
void guardian_remove_path(const char *path);

// For a new child: it and all its descendants are killed when the runner is gone, whatever group
// or session they have moved to.
void guardian_mark_self(void);

// The absolute path of a new private folder, which lasts until the runner is gone.
struct error *guardian_scratch_folder(char **path);
