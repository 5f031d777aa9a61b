// The cases that one process of a framework's own runner can run, and runs of some of them.
#pragma once

#include "bench/worker/build_cache.h"
#include "bench/worker/own_report.h"

struct own_suite {
	struct project *project;
	struct build_cache *builds;
	GPtrArray *cases; // of const struct bench_case, in the framework's order
};

// With all the project's cases that share a runner with that one.
void own_suite_open(struct own_suite *suite, struct project *project, struct build_cache *builds,
		    const struct bench_case *member);
void own_suite_cleanup(struct own_suite *suite); // Accepts a zeroed one.

// Runs the cases that `names` has, each followed by a newline; or with "" all that the framework
// finds. Gives the table of own_report_read. `build` is a text that changes with the build, if an
// earlier report may stand in; or NULL.
struct error *own_suite_run(const struct own_suite *suite, const char *names, double each_ns,
			    const char *build, GHashTable **results);

// As program_for_framework, for no listed case in particular.
struct program own_suite_program(const struct own_suite *suite, const char *reason,
				 const char *company);
