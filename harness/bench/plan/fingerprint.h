// Digests that change when a side's files do. The caller frees each.
#pragma once

#include "bench/plan/side.h"

// `ignored` are the files that the run itself writes, such as its reports, and end with NULL. Its
// stdout and stderr are left out too.

// Of what a checkout was made from: its commit, and any files that came from the work tree.
char *fingerprint_checkout(const struct comparison_side *side, const char *const *ignored);

// The folders from which the sides that are built in place may load code: each one's repository, or
// else its own.
char **fingerprint_folders_of(const struct comparison_side sides[SIDES]);

// Of all the files in some folders, which end with NULL. It is NULL if one has been written since
// that time, or if they are too many to read in a moment.
char *fingerprint_folders(const char *const *folders, const char *const *ignored,
			  struct timespec since);

// Of the runner, the machine, its CPUs and the environment.
char *fingerprint_surroundings(void);

// Of those and of a side's files, if they can be read in a moment; or else NULL.
char *fingerprint_build(const struct comparison_side *side, const char *const *ignored);
