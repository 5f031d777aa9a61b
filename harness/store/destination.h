// Whether an artifact folder may take a path, and whether what is there may be deleted.
#pragma once

#include "base/error.h"

#include <stdbool.h>

#define ARTIFACT_HOME ".artifacts/profiling"
#define DESTINATION_PREVIOUS ".previous"
#define DESTINATION_FAILED ".failed"

// Makes the parents of `path`, checks that it can be replaced without harm to anyone's files, and
// gives it as an absolute path with no links. The caller frees *real.
struct error *destination_resolve(const char *path, char **real);

// Makes a folder for artifact folders. It is an error if another user has planted a link on the
// way, or .artifacts itself.
struct error *destination_make_parent(const char *path);

// The first <path>.kept-N that is free. The caller frees it.
char *destination_kept_name(const char *path);

// The name of something at `path` that no run wrote, which the caller frees; "" if that is `path`
// itself. NULL if there is nothing there, or only what a run wrote.
char *destination_foreign_file(const char *path);

// Whether a run may write a file of that name, which a bundle or a copy should have.
bool destination_is_artifact(const char *name);
// Whether it is that of a dump of a process's memory, which they should not.
bool destination_is_dump(const char *name);
