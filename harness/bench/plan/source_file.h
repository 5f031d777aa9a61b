// Tells whether a file elsewhere came from one of a project's source files.
#pragma once

#include <glib.h>
#include <stdbool.h>

// By its ending, or by being executable.
bool source_file_is_code(const char *path);

// The end of the path that a copy of it keeps: its name, after any Python packages that it is in.
// It starts below `top`, which may be NULL.
const char *source_file_name(const char *path, const char *top);

// Whether a file of the same name is a copy of it, perhaps of an older version.
bool source_file_has_copy(const char *path, const char *other);

// Whether a binary names the file, by its name alone or by its place in a tree. Compilers leave
// both in symbol tables, debug information and messages.
bool source_file_is_named_in(GBytes *binary, const char *inside);
bool source_file_is_placed_in(GBytes *binary, const char *top, const char *inside);
