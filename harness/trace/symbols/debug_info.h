// Source lines and inlined functions, from DWARF.
#pragma once

#include "trace/symbols/symbol.h"

#include <elfutils/libdw.h>

struct debug_info;

struct debug_info *debug_info_new(Dwarf *dwarf); // `dwarf` must outlive it.
void debug_info_free(struct debug_info *info);	 // Accepts NULL.

// Given a symbol with its real function alone, adds what was inlined there, and the lines.
void debug_info_describe(struct debug_info *info, uint64_t address, struct symbol *symbol);
