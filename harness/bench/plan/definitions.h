// Splits a source file into what it defines. It goes by tokens and brackets alone, which is enough
// to tell which functions and tables of a benchmark's file were edited.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum language {
	LANGUAGE_NONE,
	LANGUAGE_C, // and C++
	LANGUAGE_CSHARP,
	LANGUAGE_GO,
	LANGUAGE_PYTHON,
	LANGUAGE_RUST,
	LANGUAGE_OTHER, // its whole file is one definition
};

// The names and words are interned.
struct definition {
	const char *name;  // by which others reach it; NULL for one such as BENCHMARK(f)
	const char *owner; // the class of benchmarks that it is a member of, or NULL
	char *text;	   // its tokens, with no comments, and one space after each
	bool has_code;
	bool is_harness; // it uses a benchmark framework
	bool is_implied; // it takes effect without being named, as Go's init does
	// Sets: its identifiers; those that a timed loop may run; and its strings, less the quotes.
	GHashTable *words, *timed, *strings;
};

enum language definitions_language(const char *path);

// An array that owns its struct definition. Any text is accepted.
GPtrArray *definitions_read(enum language language, const char *source);

// Adds its interned name to a set, and those of the methods that go by that name.
void definitions_add_names(const struct definition *one, GHashTable *names);
