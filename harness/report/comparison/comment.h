// A comparison as a comment on a pull request: what stops the gate first, and what is the same
// folded away.
#pragma once

#include "model/comparison.h"

// Unless `lists_all`, the unchanged cases are only counted. To fit in one of GitHub's comments, it
// leaves out the rows and notes that matter least.
void comment_write(GString *out, const struct comparison *comparison, bool lists_all);
