// Joins the saved shards of one run.
#pragma once

#include "model/comparison.h"
#include "store/result.h"

// `paths` has one or more, and ends with NULL; their order makes no difference. Sets *result for
// shards of bench or *comparison for those of compare, with the cases in order of name. A missing,
// repeated or foreign shard is FAULT_INPUT.
struct error *merge_files(const char *const *paths, struct result **result,
			  struct comparison **comparison);
