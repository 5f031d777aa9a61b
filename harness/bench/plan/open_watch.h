// Notices which files of a folder are opened, by any process and however it was linked.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct open_watch;

struct open_watch *open_watch_new(const char *top); // NULL if the kernel allows no more.
void open_watch_close(struct open_watch *watch);    // Accepts NULL.

// Watches one folder, given from the top, and any that is made in it later. It need not exist.
void open_watch_add(struct open_watch *watch, const char *inside);

// The set of paths, from the top, that were opened since the last call. A folder's ends with "/",
// and Python's bytecode stands for its source. The caller owns it.
GHashTable *open_watch_read(struct open_watch *watch);

// False once a folder could not be watched, or the kernel has dropped events.
bool open_watch_is_complete(const struct open_watch *watch);
