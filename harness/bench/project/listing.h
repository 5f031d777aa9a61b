// The cases that an adapter found in a suite. docs/architecture.md describes the file.
#pragma once

#include "bench/project/catalog.h"

// The folder, from the project's root, where the suite's adapter keeps its build and its listing.
// The caller frees it.
char *listing_folder(const struct suite *suite);

// The operation of the case that stands for a broken part ends with this, after the part's prefix.
#define LISTING_BROKEN "(broken)"
#define LISTING_EMPTY "the suite has no benchmarks"

// Adds the case that stands for a suite that could not be built or listed. Takes over the error.
void listing_add_broken(struct catalog *catalog, const struct suite *suite, struct error *err);

// Adds the listed cases to the catalog, which moves the ones that it has. `is_partial` says that
// the adapter was asked for only some.
struct error *listing_read(struct catalog *catalog, const struct suite *suite, bool is_partial);
