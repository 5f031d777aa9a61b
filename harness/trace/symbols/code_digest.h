// What a function does, wherever the linker has put it.
#pragma once

#include "trace/symbols/layout.h"

#include <stddef.h>

struct code_digest {
	uint64_t instructions; // an address in them counts as the name of what it leads to
	uint64_t data;	       // the constants and variables that they use, as the file has them
};

// Of code as it lies, addresses and all.
uint64_t code_digest_bytes(const void *bytes, size_t size);

// False for what it cannot decode, and off x86-64.
bool code_digest_of(const struct layout *layout, const struct item *function,
		    struct code_digest *digest);
