// Where a comparison keeps the profiles that explain a case: a folder for each side.
#pragma once

#include "bench/worker/launch.h"
#include "model/comparison.h"
#include "store/artifact.h"

// Sets the change's `stacks_folder`, under `artifact_base`/.artifacts/compare.
struct error *stacks_folder_make(const char *artifact_base, enum profile_kind kind,
				 struct case_change *change);

struct error *stacks_folder_begin(const struct case_change *change, enum side side,
				  struct artifact **artifact);
// Writes the reports, and puts the side's folder in place.
struct error *stacks_folder_finish(struct artifact *artifact, const struct launch *launch,
				   enum side side, const struct profile *profile,
				   const struct measurement *measurement);
