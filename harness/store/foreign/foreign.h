// Reads the profiles that other tools write, apart from perf.data. docs/import.md lists them.
#pragma once

#include "base/error.h"
#include "model/measurement.h"
#include "model/profile.h"

#define FOREIGN_LARGEST_FILE (1 << 30)

// Tells the format by its content. `event` picks one of several, and may be NULL. Fills in what
// the file tells of `sampling`. The caller owns *out.
struct error *foreign_read(const char *path, const char *event, struct profile **out,
			   struct sampling *sampling);
