// Gets the cases of a matrix ready to run: each program is built once, and each input made once.
#pragma once

#include "bench/project/project.h"
#include "bench/worker/launch.h"
#include "model/comparison.h"
#include "model/measurement.h"

struct build_cache;

struct error *build_cache_open(const struct settings *settings, struct build_cache **out);
void build_cache_close(struct build_cache *builds); // Accepts NULL.
DEFINE_SCOPED(build_cache, build_cache_close)

// Builds each side's programs (const struct program *, in any number of copies), the two sides at
// once. A side's project or array may be NULL. Failures are kept for the calls below to give. It
// returns early if interrupted.
void build_cache_build_sides(struct build_cache *builds, struct project *const projects[SIDES],
			     GPtrArray *const programs[SIDES]);

// A build that has failed fails again at once.
struct error *build_cache_build(struct build_cache *builds, struct project *project,
				const struct program *program);

// Builds the case's program, which is of `builder`, and gives a launch with the input of
// `declarer`. The build cache owns the input.
struct error *build_cache_launch(struct build_cache *builds, struct project *builder,
				 struct project *declarer, const struct bench_case *bench_case,
				 struct launch **out);

// Frees such a launch, and its input unless another launch has it. Accepts NULL.
void build_cache_release(struct build_cache *builds, struct launch *launch);

// NULL for a case that has none.
struct error *build_cache_input(struct build_cache *builds, struct project *declarer,
				const struct bench_case *bench_case, const struct input **input);

// Removes the inputs made so far. No launch may still be in use.
void build_cache_clear_inputs(struct build_cache *builds);

// Notes a launch's input in its measurement.
void build_cache_describe(const struct launch *launch, struct measurement *measurement);

// The interned text of why a case failed. Frees the error.
const char *build_cache_failure_text(struct error *err);
