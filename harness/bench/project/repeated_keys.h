// Lua lets a table's later key replace an earlier one in silence, so a second `vary` or `skip`
// loses the first. Only the source shows that.
#pragma once

#include <stdio.h>

// Prints a warning for each name that is a key twice in one pair of braces. `source` must be Lua
// that compiles, and `label` is its file's name.
void repeated_keys_report(const char *source, const char *label, FILE *out);
