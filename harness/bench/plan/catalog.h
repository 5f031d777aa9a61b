// What a project's files declared, read from the records of lua/language/matrix.lua.
#pragma once

#include "base/error.h"
#include "model/case.h"

struct operation {
	const char *name;
	const struct program *program;
};

struct catalog {
	GArray *cases;		// struct bench_case, in declared order
	GHashTable *operations; // from a name or an alias to its struct operation
	GPtrArray *names;	// the keys of `operations`, in declared order
	GHashTable *by_name;	// the set of the cases, filled by the first catalog_find
	GPtrArray *blocks;	// owns what the others point to, for g_free
	GBytes *records;	// holds their strings
};

// The roots are those of the project's own programs and of the bundled ones, and must outlive
// the catalog. Clear it afterwards even on failure.
struct error *catalog_read(struct catalog *catalog, GBytes *records, const char *root,
			   const char *bundled_root);
void catalog_clear(struct catalog *catalog); // Accepts a zeroed one.

static inline const struct bench_case *catalog_at(const struct catalog *catalog, guint index)
{
	return &g_array_index(catalog->cases, struct bench_case, index);
}

// NULL if there is none. The operation is not an alias.
const struct bench_case *catalog_find(const struct catalog *catalog, const char *operation,
				      const char *scenario);
