// GitHub's workflow commands that put a note on a line of a pull request.
#pragma once

#include "model/comparison.h"

// One for each case that got worse, at its first culprit with a file in the repository, and one
// with no place if anything else stops the gate. `prefix` is the project's folder in the
// repository, and may be "".
void annotation_write(GString *out, const struct comparison *comparison, const char *prefix);
