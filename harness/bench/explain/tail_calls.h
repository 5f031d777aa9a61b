// A function that ends in a call may jump to its callee, and so leave the stack. The sources
// can still tell where an edited one stood.
#pragma once

#include "bench/explain/source_edits.h"

// A copy of that side's profile with those frames put back, or NULL if it lacks none.
struct profile *tail_calls_restore(struct source_edits *edits, const struct profile *profile,
				   enum side side);
