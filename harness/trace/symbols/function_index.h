// Where the functions of an ELF file start and end, and their names.
#pragma once

#include "base/span.h"

#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdint.h>

struct function_index;

struct function_index *function_index_new(Dwfl_Module *module, Elf *elf);
void function_index_free(struct function_index *index); // Accepts NULL.

// The linker's name of the function at an address. For one that has none, gives NULL and sets
// `start` from the unwind table, so that a stripped function's samples stay together.
const char *function_index_find(const struct function_index *index, uint64_t address,
				uint64_t *start);
// Where that function lies. False if nothing says so.
bool function_index_span(const struct function_index *index, uint64_t address, struct span *span);
