// A profile with its measurement and host, from an artifact folder, a bundle, any perf.data or
// folded stacks.
#pragma once

#include "report/subject.h"
#include "store/result.h"

struct load_options {
	const char *event; // NULL for the one that a folder's reports were of, or else the first
	// An empty folder, where a perf.data is imported with its names. NULL for a scratch one.
	const char *import_folder;
};

struct loaded {
	struct profile *profile;
	struct result *result;		 // has the host, and one measurement
	struct measurement *measurement; // the result's
	char *title;
	char *source_root; // or NULL
	char *origin;	   // the artifact folder, or else the file
	char *folder;	   // the artifact folder that it came from; NULL for another tool's file
};

// Changes nothing at `path`. The perf.data of an artifact folder stands for that folder.
struct error *loaded_open(const char *path, struct load_options options, struct loaded **out);
void loaded_free(struct loaded *loaded); // Accepts NULL.
DEFINE_SCOPED(loaded, loaded_free)

struct subject loaded_subject(const struct loaded *loaded);

// Whether a path is a folder that holds a profile and its names.
bool loaded_is_artifact_folder(const char *path);
