// Whole files and folders. Failing to read is FAULT_INPUT, failing to write FAULT_MEASURE.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

// Reads a file or a pipe of at most `limit` bytes, and ends it with a NUL. `size` may be NULL.
// A folder, a device and a pipe with no writer are errors.
struct error *file_read(const char *path, size_t limit, char **data, size_t *size);
// The same for text, less any byte-order mark. UTF-16 is an error that says so.
struct error *file_read_text(const char *path, size_t limit, char **text);

// The text of a small file under /proc or /sys, less its trailing white space; NULL if unreadable.
char *file_peek(const char *format, ...) G_GNUC_PRINTF(1, 2);

// For a new file in a private folder, where nobody can see it half written.
struct error *file_write(const char *path, const void *data, size_t size);
bool file_try_write(const char *path, const void *data, size_t size); // False sets errno.
struct error *file_write_in(const char *folder, const char *name, const GString *text);

// Raises the limit on open files as far as it goes. Later children inherit that.
void file_allow_many(void);

// The rest of a path that lies inside the folder, or NULL. It goes by their text alone.
const char *path_below(const char *path, const char *folder);
// Whether the folder has a regular file of that name.
bool folder_holds(const char *folder, const char *name);
struct error *folder_make(const char *path); // With its parents; it may exist.
struct error *folder_copy(const char *from, const char *to);
// Removes a tree as far as it can, and follows no link.
void folder_remove(const char *path);
// The names in a folder, in byte order, as an array that owns them. Empty if it is unreadable.
GPtrArray *folder_list(const char *path);
