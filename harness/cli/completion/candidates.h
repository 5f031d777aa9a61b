// What may stand at the cursor of a command line, going by the commands' own tables.
#pragma once

#include "base/scoped.h"

#include <stdbool.h>

struct candidate {
	const char *text; // interned; it starts with what was typed
	const char *help; // or NULL
	bool is_stem;	  // more is to be typed in the same word
};

enum {
	OFFER_FOLDERS = 1,
	OFFER_FILES = 2, // folders too
	OFFER_PROGRAMS = 4,
};

struct candidates {
	const char *typed; // the end of the current word: what follows "--metric=" or "cycles,"
	GArray *list;	   // struct candidate
	unsigned paths;	   // OFFER_*: those that a shell can look up itself
};

// Starts with nothing on offer. `current` must outlive it.
struct candidates candidates_none(const char *current);
void candidates_cleanup(struct candidates *candidates);

// Passes over a text that does not start with what was typed, or has a control character.
void candidates_add(struct candidates *candidates, const char *text, const char *help,
		    bool is_stem);
