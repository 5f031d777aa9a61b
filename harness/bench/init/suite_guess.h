// Recognises benchmarks that were written for other frameworks.
#pragma once

#include <glib.h>

// The text of a scenario file that declares those among the paths, or NULL if there are none. The
// caller frees it. `frameworks` gets their names, for a sentence.
char *suite_guess(const GPtrArray *paths, GString *frameworks);
