// A file or a folder that is written out of sight, and then takes its name whole and for good.
#pragma once

#include "base/error.h"

struct atomic_file;

// `target` may be a link to the place. Makes its folder.
struct error *atomic_file_open(const char *target, struct atomic_file **out);
const char *
atomic_file_path(const struct atomic_file *atomic); // Where to write; nothing is there yet.
// Once this has succeeded, a power cut loses nothing. A file that is replaced keeps its mode.
struct error *atomic_file_publish(struct atomic_file *atomic);
void atomic_file_close(struct atomic_file *atomic); // Removes what was not published. Accepts NULL.
DEFINE_SCOPED(atomic_file, atomic_file_close)

// Waits until a file, or a folder and all that it holds, is on the disk. Some file systems find
// out only then that they are full.
struct error *atomic_file_flush(const char *path);
// The same for a folder's names alone, as far as that can be done.
void atomic_file_flush_names(const char *folder);

// For a path that the user chose: the file is replaced whole or not at all.
struct error *atomic_file_replace(const char *path, const GString *text);
// Whether atomic_file_replace could succeed, as FAULT_INPUT; it creates nothing. The caller frees
// *real: the file's absolute path, with no links.
struct error *atomic_file_check_replace(const char *path, char **real);
