// The files that make up a project.
#pragma once

#include "base/error.h"

#include <stdbool.h>

#define SOURCE_SETTINGS "hot-path.ini"

// Whether a folder has settings or scenario files, be they under a name that was mistyped.
bool source_is_project(const char *root);

// An error for a file or a folder that would be passed over because its name was mistyped.
struct error *source_check_names(const char *root);

// The path of root/hot-path.ini in any letter case, or NULL. The caller frees it.
char *source_settings_path(const char *root);

// The names of root/scenarios/*.lua in byte order, for g_strfreev.
char **source_scenario_files(const char *root);
