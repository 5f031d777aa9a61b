// Turns a runtime's name for a piece of code into its method's, which is the same in every tier.
#pragma once

#include "model/profile.h"

#include <stdbool.h>
#include <stdint.h>

// Strings are interned.
struct method {
	const char *name;   // with its parameters' types, where the runtime has overloads
	const char *result; // its type, or NULL
	const char *module; // its assembly, or its file's name alone; or NULL
	const char *file;   // or NULL
	uint32_t line;	    // where it starts, or 0
	enum origin origin;
};

// Tries each runtime's form. Any other name is kept as it is.
struct method method_name_parse(const char *raw);

// For a runtime's parse_name. A pattern is a regular expression in a string literal. Its named
// groups fill the members of the same names.
bool method_name_match(const char *pattern, const char *raw, struct method *method);
void method_name_replace(struct method *method, const char *pattern, const char *with);
