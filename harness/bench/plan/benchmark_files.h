// Tells a project's benchmarks from its code, and reads the sources of both sides when asked.
// Paths are from the project's root.
#pragma once

#include "bench/plan/definitions.h"
#include "bench/plan/side.h"

#define CRITERION_MACRO "\\bcriterion_(group|main)!"

struct source {
	const char *path; // interned
	enum language language;
	char *text;
	GPtrArray *definitions; // see benchmark_files_definitions
};

struct benchmark_files {
	const struct comparison_side *sides;
	GPtrArray *changed;	   // the interned paths that differ between the sides, in order
	GHashTable *declared;	   // the set of those that the setting benchmark_files matches
	GPtrArray *sources[SIDES]; // of struct source, or NULL until asked for
};

// Both sides must have a project with a root.
void benchmark_files_open(struct benchmark_files *files, const struct comparison_side sides[SIDES]);
void benchmark_files_cleanup(struct benchmark_files *files);

// Whether it lies where projects keep their benchmarks' data.
bool benchmark_files_is_data(const struct benchmark_files *files, const char *path);
// Whether it is one of the benchmarks' sources for that suite; or for workers, with NULL.
bool benchmark_files_is_source(const struct benchmark_files *files, const struct suite *suite,
			       const struct source *source);
// Whether any file that differs could be either.
bool benchmark_files_may_differ(const struct benchmark_files *files, const struct suite *suite);

// All of a side's source files.
const GPtrArray *benchmark_files_sources(struct benchmark_files *files, enum side side);
const GPtrArray *benchmark_files_definitions(struct source *source);
