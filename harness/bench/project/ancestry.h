// The order of commits in a repository's history.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Gives each commit a place, which is lower for an ancestor and equal for the same commit. False
// unless each is the hexadecimal name of a commit in the repository around `folder`.
bool ancestry_place(const char *folder, const char *const *commits, size_t count, size_t *places);
