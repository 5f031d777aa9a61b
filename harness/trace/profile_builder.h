// Builds a profile from the samples of a perf.data.
#pragma once

#include "model/measurement.h"
#include "model/profile.h"
#include "trace/symbols/module_set.h"

// Names come from the module set, and from the perf maps beside the file. Fills in all of
// `sampling` but `iterations` and `unseen`.
struct error *profile_build(const char *path, struct module_set *modules, struct profile **out,
			    struct sampling *sampling);
// The same from the samples of one event, by its interned name in the header; NULL is all of them.
struct error *profile_build_event(const char *path, const char *event, struct module_set *modules,
				  struct profile **out, struct sampling *sampling);
