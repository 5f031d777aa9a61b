// A profile with its measurement and host, from an artifact folder, a bundle, any perf.data or
// another tool's file.
#pragma once

#include "report/text/subject.h"
#include "store/result.h"

struct load_options {
	const char *event; // NULL for the one that a folder's reports were of, or else the first
	// An empty folder, where a perf.data is imported with its names. NULL for a scratch one.
	const char *import_folder;
};

struct loaded_profile {
	struct profile *profile;
	struct result *result;		 // has the host, and one measurement
	struct measurement *measurement; // the result's
	char *title;
	char *source_root; // or NULL
	char *origin;	   // the artifact folder, or else the file
	char *folder;	   // the artifact folder that it came from; NULL for another tool's file
	// The size of another tool's file, unpacked. 0 if it is not known, as in older folders.
	json_int_t source_bytes;
	double shortened_share; // of its weight, in the reports that were written; see shortened.h
};

// Changes nothing at `path`. The perf.data of an artifact folder stands for that folder.
struct error *profile_loader_open(const char *path, struct load_options options,
				  struct loaded_profile **out);
void loaded_profile_free(struct loaded_profile *loaded); // Accepts NULL.
DEFINE_SCOPED(loaded_profile, loaded_profile_free)

struct subject loaded_profile_subject(const struct loaded_profile *loaded);

// Whether a path is a folder that holds a profile and its names.
bool profile_loader_is_artifact_folder(const char *path);
