// Runs git.
#pragma once

#include "base/error.h"

// Runs git in a folder with the arguments that follow, which end with NULL. `output` gets its
// stdout less the last newline, and may be NULL. `index` is a file to use in place of the
// repository's own index, or NULL.
struct error *git_run(const char *folder, const char *index, char **output,
		      ...) G_GNUC_NULL_TERMINATED;

// The work tree's files that a pathspec matches and git does not ignore, from the folder, on a line
// each.
struct error *git_list_files(const char *folder, const char *pathspec, char **files);

// The interned commit that a folder has checked out, or NULL if it is in no repository.
const char *git_current_commit(const char *folder);

// Interned, or NULL if the two have no commit in common.
const char *git_merge_base(const char *folder, const char *one, const char *other);
