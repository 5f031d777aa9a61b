// sources.json: the lines of source around those that were sampled, as they were at the time.
// Its "files" has an object for each file that a frame names, from line number to text.
#pragma once

#include "base/error.h"
#include "model/profile.h"

#include <jansson.h>

#define SOURCES_NAME "sources.json"

// `origin` is the artifact folder or trace that the profile was loaded from, or NULL for one that
// was just taken. A folder's own excerpts are used again. Otherwise they are read now, from regular
// text files that have not changed since the recording. Relative paths start at `root`, which may
// be NULL. The caller owns *out.
struct error *sources_gather(const struct profile *profile, const char *origin, const char *root,
			     json_t **out);
