// What lies at each address of an ELF file: symbols, bytes and the loader's relocations.
#pragma once

#include "base/scoped.h"
#include "base/span.h"

#include <stdbool.h>

struct Elf;
struct layout;

// A function or a variable.
struct item {
	struct span span;
	const char *name; // the linker's
};

struct section {
	struct span span;
	const char *name;
	const uint8_t *bytes; // NULL if it starts as zeros
	bool is_code;
};

struct relocation {
	uint32_t type;
	const char *symbol; // "" if the addend is an address in the file itself
	uint64_t addend;
};

// All that it gives lasts as long as both it and the ELF handle.
struct layout *layout_new(struct Elf *elf);
void layout_free(struct layout *layout); // Accepts NULL.
DEFINE_SCOPED(layout, layout_free)

bool layout_is_x86_64(const struct layout *layout);
// Whether it is loaded at the addresses in the file, so that any number in it may be one.
bool layout_is_fixed(const struct layout *layout);

// Each is NULL if there is none.
const struct item *layout_item_at(const struct layout *layout, uint64_t address);
const struct section *layout_section_at(const struct layout *layout, uint64_t address);
const struct relocation *layout_relocation_at(const struct layout *layout, uint64_t address);
// Also NULL if several have the name, as static functions may.
const struct item *layout_item_named(const struct layout *layout, const char *name);
