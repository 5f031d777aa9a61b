// Checks what was measured of some suites against their frameworks' own runners, which are run
// briefly and in their own order.
#pragma once

#include "bench/opinion/checked_case.h"
#include "bench/worker/build_cache.h"

// A benchmark that a framework ran, and its adapter did not list. The framework can time it.
struct unlisted_case {
	struct bench_case cases[SIDES]; // the program is NULL on a side that did not run it
	struct program programs[SIDES];
};

struct second_opinion {
	struct project *projects[SIDES];
	// For each side, a text that changes with its build; or NULL, to reuse nothing.
	const char *builds_texts[SIDES];
	struct build_cache *builds;
	GArray *cases;	     // of struct checked_case
	GPtrArray *unlisted; // gets a struct unlisted_case to free with g_free; may be NULL
};

// Whether a case has a runner of its own.
static inline bool second_opinion_covers(const struct bench_case *bench_case)
{
	return bench_case->program->own.run;
}

// Fills in the cases. An error only if interrupted.
struct error *second_opinion_take(const struct second_opinion *opinion);
