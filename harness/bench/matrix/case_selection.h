// Which cases of a matrix `bench` runs here: those of its shard that it has the runtime for.
#pragma once

#include "model/case.h"
#include "model/shard.h"

// Leaves this machine's part in an array of const struct bench_case, and notes the matrix in the
// shard. If `skipped` is set, it gets a sentence for each absent runtime, which the caller frees.
// Nothing is skipped without it, or if all would be: a run that measured nothing must not pass.
void case_selection_choose(GPtrArray *cases, struct shard *shard, char ***skipped);
