// An ELF file, held open so that it may be deleted or replaced meanwhile. Addresses are offsets in
// the file, which is how mappings give them.
#pragma once

#include "trace/symbols/frame_rule.h"
#include "trace/symbols/layout.h"
#include "trace/symbols/machine_code.h"
#include "trace/symbols/symbol.h"

struct binary;

// Takes over the descriptor. NULL if it is not of an ELF file. Separate debug files are looked for
// by `path` and by build id, never on the network.
struct binary *binary_open(int fd, const char *path);
// This kernel's vDSO, which is the same in every 64-bit process. NULL if there is none.
struct binary *binary_open_vdso(void);
void binary_close(struct binary *binary); // Accepts NULL.

// Once it is first unwound, a thread reads its names, if the count, which it lowers, allows.
void binary_read_ahead(struct binary *binary, int *threads_left);

// Gives the size, which is 0 if the file has no build id.
size_t binary_build_id(const struct binary *binary, const uint8_t **id);

// The address that the linker gave to an offset.
uint64_t binary_address(const struct binary *binary, uint64_t offset);
// The same for the start of a mapping of code, which may lie before its segment.
uint64_t binary_code_address(const struct binary *binary, uint64_t offset);
// How much of the file a process maps, which leaves out its debug information.
size_t binary_loaded_bytes(const struct binary *binary);
// The caller frees it, before the binary is closed.
struct layout *binary_layout(struct binary *binary);

// NULL where the file has no unwind information. The binary owns the rule.
const struct frame_rule *binary_rule(struct binary *binary, uint64_t offset);

// The machine code of the function at an offset. False if its extent is not known.
bool binary_function_code(struct binary *binary, uint64_t offset, struct machine_code *code);
// The readable name of the function at a linker's address, or of the variable; or NULL.
const char *binary_function_name(struct binary *binary, uint64_t address);
const char *binary_variable_name(struct binary *binary, uint64_t address);

// Adds the frames at an offset to an empty symbol. `label` starts the name of an unnamed function.
void binary_describe(struct binary *binary, uint64_t offset, const char *label,
		     struct symbol *symbol);
