// stacks.folded: a sorted line "thread;outermost;...;innermost SAMPLES" for each distinct stack.
#pragma once

#include "model/profile.h"

// The format has no escapes, so a `;` in a name is written as `:`.
void folded_write(GString *out, const struct profile *profile);
