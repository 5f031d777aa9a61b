// Tells code that was changed from code that was only moved.
#pragma once

#include "model/comparison.h"
#include "trace/module_set.h"

// Whether all the hot functions are the same instructions on both sides, and some now start at
// another place in a cache line. Each module set is the one that its profile was built from.
bool placement_only_moved(const struct profile *const profiles[SIDES],
			  const struct module_set *const modules[SIDES]);
