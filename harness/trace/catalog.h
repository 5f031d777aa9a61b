// The files whose code a trace ran, and the names of the addresses that were sampled in them.
#pragma once

#include "base/error.h"
#include "trace/binary.h"
#include "trace/record.h"

#define CATALOG_KERNEL "[kernel]"

struct module {
	const char *path;     // as it was mapped
	const char *identity; // the build id in hexadecimal, or else "inode N"
	const char *label;    // the file's name alone
	struct binary *binary; // NULL if the file cannot be had, or is not ELF
	GHashTable *symbols;   // offset in the file -> struct symbol
};

struct catalog;

struct catalog *catalog_new(void);
void catalog_free(struct catalog *catalog);
DEFINE_SCOPED(catalog, catalog_free)

// The module that a mapping is of, or NULL for memory with no file. A new module's file is opened
// only if it is still the one that was mapped: through `live_pid` if that is not 0, which also
// reaches into a container and a deleted file, or else by its path.
struct module *catalog_module(struct catalog *catalog, const struct mapping_record *mapping,
			      pid_t live_pid);
// The kernel, whose offsets are addresses.
struct module *catalog_kernel(struct catalog *catalog);

// Never NULL, and never without a frame. The catalog owns it.
const struct symbol *catalog_symbol(struct catalog *catalog, struct module *module,
				    uint64_t offset);

// The struct module in the order first seen.
const GPtrArray *catalog_modules(const struct catalog *catalog);
