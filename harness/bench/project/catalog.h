// What a project's files declared, read from the records of lua/language/matrix.lua.
#pragma once

#include "base/error.h"
#include "model/case.h"

struct operation {
	const char *name;
	const struct program *program;
};

// A `suite` declaration.
struct suite {
	const char *framework;	       // the name of its adapter's folder
	const char *name;	       // a prefix for its operations, or ""
	const char *const *exclude;    // shell globs; ends with NULL
	const struct program *program; // `run` has the adapter's arguments
	struct bench_case settings;    // those that its cases share
};

struct catalog {
	GArray *suites;		// struct suite, whose cases are missing until they are listed
	GArray *cases;		// struct bench_case, in declared order
	GHashTable *operations; // from a name or an alias to its struct operation
	GPtrArray *names;	// the keys of `operations`, in declared order
	GHashTable *by_name;	// the set of the cases, filled by the first catalog_find
	GPtrArray *blocks;	// owns what the others point to, for g_free
	GPtrArray *errors;	// owns those of broken programs
	GBytes *records;	// holds their strings
};

// The roots are those of the project's own programs and of the bundled ones, and must outlive
// the catalog. Clear it afterwards even on failure.
struct error *catalog_read(struct catalog *catalog, GBytes *records, const char *root,
			   const char *bundled_root);
void catalog_clear(struct catalog *catalog); // Accepts a zeroed one.

// Both keep the pointers that they are given. A new case may move the others.
void catalog_add_name(struct catalog *catalog, const char *name, struct operation *operation);
void catalog_add_case(struct catalog *catalog, const struct bench_case *bench_case);

static inline const struct bench_case *catalog_at(const struct catalog *catalog, guint index)
{
	return &g_array_index(catalog->cases, struct bench_case, index);
}

// NULL if there is none. The operation is not an alias.
const struct bench_case *catalog_find(const struct catalog *catalog, const char *operation,
				      const char *scenario);
