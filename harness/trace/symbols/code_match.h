// Whether a function of one build does exactly what its namesake in another does.
#pragma once

#include "model/comparison.h"
#include "trace/symbols/layout.h"

// True if the bytes are equal, but for addresses that lead to the same function, or to data with
// the same contents. False for whatever it cannot decode or follow.
bool code_match(const struct layout *const layouts[SIDES],
		const struct item *const functions[SIDES]);
