// The files that `init` looks at to guess what a repository holds.
#pragma once

#include <glib.h>

// The paths below the current folder, shallowest first, less hidden files and other people's code.
// The array owns them.
GPtrArray *source_tree_list(void);
