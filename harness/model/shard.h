// One machine's part of a matrix.
#pragma once

#include "base/error.h"

#include <stdbool.h>

#define SHARD_MOST 100000

struct shard {
	int index, count;   // from 1; both are 0 for a whole matrix
	int matrix_cases;   // in all the shards together
	const char *matrix; // an interned digest of their names, so that strangers are not merged
};

// "2/8".
struct error *shard_parse(const char *text, struct shard *shard);

// Given the names of a matrix's cases, in any order, notes the matrix in the shard and gives the
// set of those that are this shard's: all of them if it is whole. The set borrows the names.
GHashTable *shard_take(struct shard *shard, const GPtrArray *names);

// How many cases shard_take gave it.
int shard_size(const struct shard *shard);
