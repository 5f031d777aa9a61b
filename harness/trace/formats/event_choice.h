// Which of a recording's events a profile is of.
#pragma once

#include "base/error.h"

// Both are interned.
struct event_choice {
	const char *name;   // as in the header; NULL if there is no sample at all
	const char *others; // that have samples: "page-faults (12 samples), ..."; or NULL
};

// `wanted` may leave out modifiers such as ":u". NULL picks the first event that has samples.
struct error *event_choose(const char *path, const char *wanted, struct event_choice *choice);
