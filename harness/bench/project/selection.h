// From the names and patterns that people type to cases, or to an error that helps.
#pragma once

#include "bench/project/catalog.h"

// Appends the matching `const struct bench_case *`, as project_select describes.
struct error *selection_match(const struct catalog *catalog, const char *const *patterns,
			      bool takes_excluded, GPtrArray *cases);

// Either of `scenario` and `default_scenario` may be NULL.
struct error *selection_find(const struct catalog *catalog, const char *operation,
			     const char *scenario, const char *default_scenario,
			     const struct bench_case **out);

// For a hint: the first few strings, and how many more there are. The caller frees it.
char *selection_list(const GPtrArray *names);
