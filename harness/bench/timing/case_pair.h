// Two cases that are to take turns, made alike in all but their code.
#pragma once

#include "bench/timing/pair.h"
#include "bench/worker/build_cache.h"

// It points into itself, so it must stay where it is. Zero it first.
struct case_pair {
	struct bench_case cases[SIDES];
	struct program programs[SIDES];
	struct launch *launches[SIDES];
	struct pairing pairing;
};

// Each side runs its program on its scenario, with HEAD's `cpus` and both runtimes' settings.
void case_pair_set(struct case_pair *case_pair, const struct bench_case *const scenarios[SIDES],
		   const struct program *const programs[SIDES]);

// Builds one side and gives it its launch, as build_cache_launch does.
struct error *case_pair_launch(struct case_pair *case_pair, enum side side,
			       struct build_cache *builds, struct project *builder,
			       struct project *declarer);

void case_pair_cleanup(struct case_pair *case_pair);
