// Builds a profile from the samples of a perf.data.
#pragma once

#include "model/measurement.h"
#include "model/profile.h"
#include "trace/catalog.h"

// Names come from the catalog, and from the perf maps beside the file. Fills in all of `sampling`
// but `iterations` and `unseen`.
struct error *call_tree_load(const char *path, struct catalog *catalog, struct profile **out,
			     struct sampling *sampling);
