// Asks each adapter how the benchmarks in the current folder might be declared.
#pragma once

#include "base/error.h"

// One suite, with the ways to declare it in their order of preference.
struct suite_guess {
	const char *framework, *name; // interned
	GPtrArray *ways;	      // of lines of Lua, for all its other keys
};

// Gives an array of struct suite_guess, which the caller unrefs.
struct error *suite_guess_all(const GPtrArray *paths, GArray **out);

// Appends `  key = "text",` and a newline, or for a list `  key = { "text", ... },`.
void suite_guess_write_key(GString *lua, const char *key, const GPtrArray *texts, bool is_list);
