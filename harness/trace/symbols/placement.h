// Tells code that was changed from code that was only moved.
#pragma once

#include "model/comparison.h"
#include "trace/symbols/module_set.h"

// A later one outweighs an earlier.
enum hot_code {
	HOT_CODE_SAME,
	HOT_CODE_MOVED,	  // some now starts at another place in a cache line
	HOT_CODE_UNKNOWN, // as for generated or stripped code, and off x86-64
	HOT_CODE_OTHER_DATA,
	HOT_CODE_OTHER_CALLER, // which passes them their bounds
	HOT_CODE_OTHER,
};

struct placement {
	enum hot_code code;
	const char *function; // one that it holds for
};

// Compares the digests of the hot functions and their callers. Each module set is the one that its
// profile was built from.
struct placement placement_compare(const struct profile *const profiles[SIDES],
				   const struct module_set *const modules[SIDES]);
