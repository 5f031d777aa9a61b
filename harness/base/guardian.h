// A small process that outlives the runner, however that ends, to clear up after it.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <sys/types.h>

// Call once, early, while the runner is small. Until then the calls below do nothing.
struct error *guardian_start(void);
// Lets the guardian clear up, and waits for it.
void guardian_finish(void);

// A watched process group is killed, and a watched folder removed, when the runner is gone.
// `interrupts` asks for group_interrupt first.
void guardian_watch_group(pid_t group, bool interrupts);
void guardian_forget_group(pid_t group, bool interrupts);
// Removes a watched folder now, and forgets it. Accepts NULL.
void guardian_remove_path(const char *path);

// For a new child: it and all its descendants are killed when the runner is gone, whatever group
// or session they have moved to.
void guardian_mark_self(void);

// A new, watched folder, named by the prefix and six more characters. NULL if errno says why not.
char *guardian_make_folder(const char *parent, const char *prefix, mode_t mode);
// The absolute path of a new private folder, which lasts until the runner is gone.
struct error *guardian_scratch_folder(char **path);
