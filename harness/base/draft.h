// A file or a folder that is written out of sight, and then takes its name whole and for good.
#pragma once

#include "base/error.h"

struct draft;

// `target` may be a link to the place. Makes its folder.
struct error *draft_open(const char *target, struct draft **out);
const char *draft_path(const struct draft *draft); // Where to write; nothing is there yet.
// Once this has succeeded, a power cut loses nothing. A file that is replaced keeps its mode.
struct error *draft_publish(struct draft *draft);
void draft_close(struct draft *draft); // Removes what was not published. Accepts NULL.
DEFINE_SCOPED(draft, draft_close)

// Waits until a file, or a folder and all that it holds, is on the disk. Some file systems find
// out only then that they are full.
struct error *draft_flush(const char *path);
// The same for a folder's names alone, as far as that can be done.
void draft_flush_names(const char *folder);
