// Tells code that was changed from code that was only moved.
#pragma once

#include "model/comparison.h"
#include "trace/symbols/module_set.h"

// Whether all the hot functions are the same instructions on both sides, and some now start at
// another place in a cache line. Each module set is the one that its profile was built from.
// Their callers must be the same too, since those pass them their bounds. False wherever that
// cannot be shown: for generated or stripped code, and off x86-64.
bool placement_only_moved(const struct profile *const profiles[SIDES],
			  const struct module_set *const modules[SIDES]);
