// Ranks a change's culprits, and gives each its line and its source.
#pragma once

#include "model/comparison.h"

// A side's samples as culprits are found in them: a copy to free.
struct profile *culprit_lines_view(const struct profile *profile, const struct sampling *sampling,
				   enum metric metric);

// As culprits_rank. `roots` are the sides' project folders, which have the sources that were
// sampled; or NULL where those are not at hand, and then no culprit gets a line. With them, the
// change must have both profiles.
void culprit_lines_rank(struct case_change *change, enum metric metric,
			const char *const roots[SIDES]);
