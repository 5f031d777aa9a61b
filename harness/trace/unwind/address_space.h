// What a process has mapped. A space never changes, so a fork shares its parent's at no cost.
#pragma once

#include <stdint.h>

struct mapping {
	uint64_t start, end, file_offset;
	struct module *module; // NULL for memory with no file
};

struct address_space; // NULL is the empty one.

// A new space, in which the mapping replaces whatever it covers. The caller holds it.
struct address_space *address_space_with(struct address_space *space, struct mapping added);
struct address_space *address_space_hold(struct address_space *space);
void address_space_release(struct address_space *space);

// The lowest mapping that ends after the address, or NULL. It lasts as long as the space.
const struct mapping *address_space_next(const struct address_space *space, uint64_t address);

static inline uint64_t mapping_offset(const struct mapping *mapping, uint64_t address)
{
	return address - mapping->start + mapping->file_offset;
}
