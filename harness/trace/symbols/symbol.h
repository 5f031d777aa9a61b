// What is known of one address of code. Strings are interned (text_intern).
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct symbol_frame {
	const char *function;
	const char *file;	     // or NULL
	uint32_t line;		     // or 0
	const struct method *method; // only for generated code
};

struct symbol {
	GArray *frames; // of struct symbol_frame: the real function, then those inlined into it
	bool unnamed;	// the real function's name is made up from its address
	bool is_part;	// the rest of a function whose start was inlined into its callers
	bool is_entry;	// a thread starts here, so a stack that ends here is whole
};

struct symbol *symbol_new(void); // With no frames.
void symbol_free(struct symbol *symbol);
void symbol_add_frame(struct symbol *symbol, const char *function, const char *file, uint32_t line);

// A linker's name as its author would write it: C++ and Rust demangled, and without the suffix of
// a version or a compiler's clone. Interned.
const char *symbol_readable_name(const char *linker_name);
