// symbols.json: what every sampled address was, so that a profile outlives its binaries.
#pragma once

#include "trace/symbols/module_set.h"

// Writes folder/symbols.json, with each symbol that has been asked for so far.
struct error *symbols_file_write(const char *folder, const struct module_set *modules);

// A module set that has the names in folder/symbols.json, and no others.
struct error *symbols_file_read(const char *folder, struct module_set **out);
