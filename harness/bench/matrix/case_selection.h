// Which cases of a matrix this machine runs: those of its shard that it has the runtime for.
#pragma once

#include "model/case.h"
#include "model/shard.h"

struct selected_case {
	const char *operation, *scenario;
	// The case is skipped if it has any of these, and all that it has lack their runtime.
	const struct program *programs[2];
	const void *item; // the caller's own
};

// Leaves this machine's part in an array of struct selected_case, and notes the matrix in the
// shard. If `skipped` is set, it gets a sentence for each absent runtime, which the caller frees.
// Nothing is skipped without it, or if all would be: a run that measured nothing must not pass.
void case_selection_choose(GArray *selection, struct shard *shard, char ***skipped);
