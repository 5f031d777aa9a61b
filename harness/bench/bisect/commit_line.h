// A line of history, in which each commit is a parent of the next. Hashes are interned.
#pragma once

#include "base/error.h"

// Adds the commits from `first` to `last`, by first parents where it can. It is an error unless
// `first` is an ancestor of `last`, or the same commit.
struct error *commit_line_find(const char *folder, const char *first, const char *last,
			       GPtrArray *line);

// The caller owns the array.
GPtrArray *commit_parents(const char *folder, const char *commit);

// "0123456789ab Its subject", printable.
const char *commit_title(const char *folder, const char *commit);
