// The names of one process's generated code, from its JIT dump and its perf map.
#pragma once

#include "base/error.h"
#include "runtime/code_notes.h"
#include "runtime/jit_dump.h"
#include "runtime/method_name.h"
#include "trace/symbols/symbol.h"

#include <sys/types.h>

struct generated;

// Reads the JIT dump, perf map and notes in a folder. Each may be missing, and the dump cut
// short. The last line of a map needs no newline: whoever copies one that is still being written
// drops its half line.
struct error *generated_load(const char *folder, pid_t pid, struct generated **out);
void generated_free(struct generated *generated);

// The method whose code was at an address at that time, or NULL. Only a dump has times: in a map,
// the last entry wins. Two functions of one name and module get their places added to their names.
const struct method *generated_find(struct generated *generated, uint64_t address,
				    uint64_t time_ns);
// The same as a piece of code.
const struct jit_code *generated_code(struct generated *generated, uint64_t address,
				      uint64_t time_ns);
// What is known of an offset in a piece. Never NULL, and never without a frame.
const struct symbol *generated_symbol(struct generated *generated, const struct jit_code *code,
				      uint64_t offset);
const struct code_notes *generated_notes(const struct generated *generated); // Or NULL.
