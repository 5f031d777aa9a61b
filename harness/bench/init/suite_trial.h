// Builds and lists what was guessed, and writes down the declarations that worked.
#pragma once

#include "base/error.h"

#define SUITES_FILE "scenarios/suites.lua"

struct suite_trial {
	char *lua;	       // the text of SUITES_FILE; NULL if there are no benchmarks
	GPtrArray *frameworks; // those that it declares, each once
	GPtrArray *warnings;   // a sentence for each thing that did not work
	unsigned cases;
};

// `guesses` are from suite_guess_all. The current folder must have no scenario files, and is left
// with only the builds. An error only if it cannot try.
struct error *suite_trial_run(const GArray *guesses, struct suite_trial *trial);
void suite_trial_cleanup(struct suite_trial *trial); // Accepts a zeroed one.
