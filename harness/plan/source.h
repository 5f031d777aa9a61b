// The text files that make up a project.
#pragma once

#include "base/error.h"

#define SOURCE_SETTINGS "hot-path.ini"

// Reads a text file, less any byte-order mark. UTF-16 is an error that says so.
struct error *source_read(const char *path, char **text);

// The names of root/scenarios/*.lua in byte order, for g_strfreev.
char **source_scenario_files(const char *root);
