// Finds the commits to compare. Each takes a folder in the repository, and gives an interned hash.
#pragma once

#include "base/error.h"

// The errors tell a shallow clone how to deepen.
struct error *revision_resolve(const char *folder, const char *revision, const char **commit);
// Where HEAD and a commit parted.
struct error *revision_merge_base(const char *folder, const char *commit, const char **base);
