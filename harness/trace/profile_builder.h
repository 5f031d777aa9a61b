// Builds a profile from the samples of a perf.data.
#pragma once

#include "model/measurement.h"
#include "model/profile.h"
#include "trace/symbols/module_set.h"

struct build_request {
	const char *path;
	struct module_set *modules; // names come from here, and from the perf maps beside the file
	const char *event;	    // by its interned name in the header; NULL for all of them
	bool keeps_assembly;	    // beside the file, for when the binaries are gone
};

// Fills in what the file tells of `sampling`.
struct error *profile_build(const struct build_request *request, struct profile **out,
			    struct sampling *sampling);

// Only has the module set look up every sampled address, of every event.
struct error *profile_name_samples(const char *path, struct module_set *modules);
