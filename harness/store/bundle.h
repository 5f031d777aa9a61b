// A bundle: an artifact folder as one zip file.
#pragma once

#include "base/error.h"

#include <stdbool.h>

// Packs the files that a run wrote. The bundle is replaced whole or not at all.
struct error *bundle_pack(const char *folder, const char *path);

bool bundle_is_one(const char *path); // Whether it is a file that starts as a zip file does.

// Into an empty, private folder. An entry's path is ignored, and so is any entry whose last name
// is not that of an artifact, so nothing is ever written elsewhere.
struct error *bundle_unpack(const char *path, const char *folder);
