// Where the runner's own files are. The caller frees each path.
#pragma once

#include "base/error.h"

// A file beside the runner's executable, where `make` and `make install` both put: include/ (the
// worker's header), suite/ (the bundled project) and the helper programs.
char *home_path(const char *name);

// A path in the user's cache folder. Nothing is created.
char *home_cache_path(const char *name);
// Makes that folder. It is an error if another user could have planted it: programs are run from
// it.
struct error *home_make_cache(void);
// Makes a folder in it, and removes from that what has not changed for so long. NULL if there is no
// cache to use.
char *home_cache_folder(const char *name, long kept_s);
