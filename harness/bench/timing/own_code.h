// The programs and libraries that lie in a project's folder.
#pragma once

#include <glib.h>

// The real path of the program that a word names, if it is machine code and the project's; or else
// NULL. The caller frees it.
char *own_code_program(const char *root, const char *word);

// The paths by which that program finds the project's libraries, in an array that owns them.
GPtrArray *own_code_libraries(const char *root, const char *program);

// How much of such a file is loaded into memory; 0 for any other file.
size_t own_code_loaded_bytes(const char *path);
