// The cases that an adapter found in a suite. docs/architecture.md describes the file.
#pragma once

#include "bench/project/catalog.h"

// The folder, from the project's root, where the suite's adapter keeps its build and its listing.
// The caller frees it.
char *listing_folder(const struct suite *suite);

// Adds the listed cases to the catalog, which moves the ones that it has.
struct error *listing_read(struct catalog *catalog, const struct suite *suite);
