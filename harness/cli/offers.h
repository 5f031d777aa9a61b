// What may stand at the cursor of a command line, going by the commands' own tables.
#pragma once

#include "base/scoped.h"

#include <stdbool.h>

struct offer {
	const char *text; // interned; it starts with what was typed
	const char *help; // or NULL
	bool is_stem;	  // more is to be typed in the same word
};

enum {
	OFFER_FOLDERS = 1,
	OFFER_FILES = 2, // folders too
	OFFER_PROGRAMS = 4,
};

struct offers {
	const char *typed; // the end of the current word: what follows "--metric=" or "cycles,"
	GArray *list;	   // struct offer
	unsigned paths;	   // OFFER_*: those that a shell can look up itself
};

// `words` are the finished ones, from the program's name on. This enters the folder of any -C, and
// may read the project. What goes wrong just leaves less on offer.
void offers_find(struct offers *offers, const GPtrArray *words, const char *current);

// Starts with nothing on offer. `current` must outlive it.
struct offers offers_none(const char *current);
void offers_cleanup(struct offers *offers);

// Passes over a text that does not start with what was typed, or has a control character.
void offers_add(struct offers *offers, const char *text, const char *help, bool is_stem);
