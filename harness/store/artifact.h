// An artifact folder, filled out of sight and then put in place whole.
#pragma once

#include "model/profile.h"
#include "store/destination.h"

#include <stdbool.h>
#include <stdint.h>

struct artifact_name {
	const char *operation;	      // as typed, so perhaps an alias
	const char *scenario;	      // or the number of records
	bool is_records;	      // tells 25 records from a scenario named "25"
	uint64_t iterations;	      // 0 for a sized loop
	const char *const *overrides; // the texts of --set, ending with NULL; or NULL
	// Another case of the project spells the same "<operation>-<scenario>".
	bool is_ambiguous;
	enum profile_kind kind;
};

// "<operation>-<scenario>", made safe, and marked if need be. The caller frees it.
char *artifact_stem(const struct artifact_name *name);

// `base`/.artifacts/profiling/<operation>-<scenario>-<iterations>iters, and then "-wall" or
// "-allocations" for those kinds. The caller frees it.
char *artifact_default_path(const char *base, const struct artifact_name *name);

struct artifact;

// Makes a hidden folder beside `path` to fill. Fails now, before anything is measured, if `path`
// could not be replaced or holds files that no run wrote. Directly inside .artifacts/profiling such
// files are allowed: a folder that has them is renamed to <name>.kept-N instead of being deleted.
struct error *artifact_begin(const char *path, struct artifact **out);
const char *artifact_folder(const struct artifact *artifact); // Absolute.

// Makes an error name the final path instead of the hidden one. Returns `err`, and accepts NULL.
struct error *artifact_reword(const struct artifact *artifact, struct error *err);

// Masks secrets, and puts the folder at its path and on the disk. What was there becomes
// <path>.previous, and <path>.failed goes. After an error, artifact_fail can still keep the files.
struct error *artifact_finish(struct artifact *artifact);

// Keeps what there is, less perf.report.txt, in <path>.failed, and returns that path, which the
// caller frees; NULL if nothing could be kept.
char *artifact_fail(struct artifact *artifact);

// Removes the folder if it was neither finished nor failed. Accepts NULL.
void artifact_close(struct artifact *artifact);
DEFINE_SCOPED(artifact, artifact_close)
