// The files whose code a trace ran, and the names of the addresses that were sampled in them.
#pragma once

#include "base/error.h"
#include "probe/record.h"
#include "trace/symbols/binary.h"

#include <time.h>

#define KERNEL_MODULE "[kernel]"

struct module {
	const char *path;      // as it was mapped
	const char *identity;  // the build id in hexadecimal, or else "inode N"
	const char *label;     // the file's name alone
	struct binary *binary; // NULL if the file cannot be had, or is not ELF
	bool was_readable;     // it had a binary when its names were stored
	bool is_runtime;       // the library of a managed one
	GHashTable *symbols;   // offset in the file -> struct symbol
};

uint64_t module_inode(const struct module *module); // 0 if it is known by its build id.

struct module_set;

#define KERNEL_MAPPING "[kernel.kallsyms]"

// For a trace that is being taken here and now.
struct module_set *module_set_new(void);
// For one that was finished at `recorded`, on a kernel of that release (NULL if it is not known).
// A file with no build id to check must be no newer, and the kernel must prove to be this one.
struct module_set *module_set_new_past(time_t recorded, const char *release);
// For names that were stored. It looks at nothing on this machine.
struct module_set *module_set_new_stored(void);
// From now on, names are read by other threads while samples are still coming in. That is for a
// trace which is named as soon as it ends.
void module_set_read_ahead(struct module_set *modules);
void module_set_free(struct module_set *modules);
DEFINE_SCOPED(module_set, module_set_free)

// The module that a mapping is of, or NULL for memory with no file. A new module's file is opened
// only if it is still the one that was mapped: through `live_pid` if that is not 0, which also
// reaches into a container and a deleted file, or else by its path.
struct module *module_set_add(struct module_set *modules, const struct mapping_record *mapping,
			      pid_t live_pid);
// Adds a module with no binary, or gives the one that there is.
struct module *module_set_restore(struct module_set *modules, const char *path,
				  const char *identity);
// Takes note of a mapping of the kernel's.
void module_set_place_kernel(struct module_set *modules, const struct mapping_record *mapping);
// The kernel, whose offsets are addresses.
struct module *module_set_kernel(struct module_set *modules);

// A frame that is known by name, and not by an address of code.
enum label_kind {
	LABEL_WAIT,
	LABEL_TYPE,
	LABEL_METHOD, // as a runtime spells it
	LABEL_KINDS,
};

// In a chain, the entries after this marker are labels.
#define CONTEXT_LABELS ((uint64_t)PERF_CONTEXT_HV)

// The chain's entry for a label. `file` may be NULL.
uint64_t module_set_add_label(struct module_set *modules, enum label_kind kind, const char *name,
			      const char *file, uint32_t line);
// The module and the offset that such an entry stands for.
struct module *module_set_find_label(struct module_set *modules, uint64_t entry,
				     enum label_kind *kind, uint64_t *offset);

// Never NULL, and never without a frame. The module set owns it.
const struct symbol *module_set_symbol(struct module_set *modules, struct module *module,
				       uint64_t offset);

// The struct module in the order first seen.
const GPtrArray *module_set_list(const struct module_set *modules);
