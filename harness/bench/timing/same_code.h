// Whether two builds came out alike, as they do when a build misses the sources that changed.
#pragma once

#include "bench/worker/worker.h"

// True if two native workers were built in different folders, and all the machine code that they
// have mapped is the same. False when in doubt, as for an interpreter that was not built there.
bool same_code(const struct worker *base, const struct worker *head);
