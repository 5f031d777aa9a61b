// Reads folded stacks: a line "outermost;...;innermost COUNT" for each stack.
#pragma once

#include "base/error.h"
#include "model/measurement.h"
#include "model/profile.h"

// The format does not mark threads, so every name is a function. A bad line is an error that gives
// its number. Fills in the event, and the counts of samples, of `sampling`.
struct error *folded_file_read(const char *path, struct profile **out, struct sampling *sampling);
