// The starter project of each language: the files of harness/bench/init/templates, built into the
// runner.
#pragma once

#include "base/error.h"

// That of hot-path.ini and scenario.lua.
#define STARTER_SCENARIO "words-1000"

struct starter {
	const char *language;	// as --language spells it
	const char *nicknames;	// others that it accepts, separated by spaces
	const char *operation;	// the one that its worker has
	const char *cases;	// its scenario file, in scenarios/
	const char *sources[4]; // its worker's files, in scenarios/; ends with NULL
	const char *endings;	// of the names of a project's own source files
};

// Each in turn; NULL past the last.
const struct starter *starter_at(size_t index);

struct error *starter_find(const char *language, const struct starter **out);

// The one for the language with the most source files among the paths. `files` gets how many there
// were; with none, it is C.
const struct starter *starter_guess(const GPtrArray *paths, unsigned *files);

// The text of a file in harness/bench/init/templates.
const char *starter_template(const char *name);

// The text of its scenario file. The caller frees it.
char *starter_cases_text(const struct starter *starter);
