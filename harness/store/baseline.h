// A saved result that is about to be replaced.
#pragma once

#include "store/result.h"

// If `path` holds a figure for a case that `next` could not measure, copies it to <path>.kept-N and
// gives that name, which the caller frees. Otherwise *kept is NULL.
struct error *baseline_keep(const char *path, const struct result *next, char **kept);
