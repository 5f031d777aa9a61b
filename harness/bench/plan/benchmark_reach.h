// The definitions that one benchmark is made of: its own, and those that it names in turn.
#pragma once

#include "bench/plan/benchmark_files.h"

#define FOR_ENTRIES(table, key, value)                                                             \
	for (GHashTableIter at_##key,                                                              \
	     *each_##key = (g_hash_table_iter_init(&at_##key, table), &at_##key);                  \
	     g_hash_table_iter_next(each_##key, (void **)&(key), (void **)&(value));)

struct benchmark_reach {
	GHashTable *parts;    // from each struct definition to its struct source
	GHashTable *measured; // the set of those that may be the code under test
	GHashTable *timed;    // the set of interned words that its timed loop may run
};

// `sources` has each struct source of the benchmarks on one side.
void benchmark_reach_find(struct benchmark_reach *reach, const GPtrArray *sources,
			  const struct bench_case *bench_case);
void benchmark_reach_cleanup(struct benchmark_reach *reach);
