// Explains a change in time: samples both sides as they were timed, and names the functions behind
// it.
#pragma once

#include "bench/timing/paired_run.h"
#include "config/settings.h"

// Fills in the change's profiles and culprits, adds to its reason, and keeps both sides' stacks
// under `artifact_base`/.artifacts/compare.
struct error *culprit_search_run(struct pairing *pairing, const struct paired_run_outcome *outcome,
				 const struct settings *settings, const char *artifact_base,
				 struct case_change *change);
