// The machine code of a profile's hottest functions, with the samples of each instruction.
// docs/formats.md describes the file.
#pragma once

#include "model/profile.h"
#include "trace/symbols/generated.h"
#include "trace/symbols/module_set.h"

#define ASSEMBLY_NAME "assembly.json"
#define ASSEMBLY_FORMAT 1

// The samples at one instruction: of a module, or else of generated code.
struct code_hit {
	uint32_t function; // the real one
	struct module *module;
	struct generated *generated;
	const struct jit_code *code;
	uint64_t offset; // in the module's file, or in the code
	uint64_t samples, weight;
};

struct error *assembly_write(const char *folder, const struct profile *profile, const char *event,
			     const GArray *hits);
