// The running kernel's function names, from /proc/kallsyms.
#pragma once

#include <stdint.h>

struct kernel_names;

// Has no names if this user may not see their addresses.
struct kernel_names *kernel_names_read(void);
void kernel_names_free(struct kernel_names *names); // Accepts NULL.

const char *kernel_names_find(const struct kernel_names *names, uint64_t address); // Or NULL.

// The address of _text, or 0 if it is hidden. Much quicker than reading all the names.
uint64_t kernel_text_address(void);
