// A comparison as a comment on a pull request: what stops the gate first, and what is the same
// folded away.
#pragma once

#include "model/comparison.h"

// It leaves out as many cases as it must to fit in one of GitHub's comments.
void comment_write(GString *out, const struct comparison *comparison);
