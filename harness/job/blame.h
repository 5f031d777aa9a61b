// Explains a change in time: samples both sides in turns, and names the functions behind it.
#pragma once

#include "plan/settings.h"
#include "run/duel.h"

// Fills in the change's profiles and culprits, adds to its reason, and keeps both sides' stacks
// under `artifact_base`/.artifacts/compare.
struct error *blame_change(struct pairing *pairing, const struct duel_outcome *outcome,
			   const struct settings *settings, const char *artifact_base,
			   struct case_change *change);
