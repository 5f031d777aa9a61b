// Whether two builds came out alike: as a whole, or in the functions that take the time.
#pragma once

#include "bench/worker/worker.h"
#include "trace/symbols/placement.h"

// True if two native workers were built in different folders, and all the code that they have
// mapped is the same, as when a build misses the sources that changed. False when in doubt, as for
// an interpreter that was not built there.
bool same_code(const struct worker *base, const struct worker *head);

// If a change rests on one layout, says whether its hot functions differ. The arrays are as for
// placement_compare.
void same_code_explain(const struct profile *const profiles[SIDES],
		       const struct module_set *const modules[SIDES], struct case_change *change);
