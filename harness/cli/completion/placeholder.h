// The values that each of help's placeholders, such as FILE or METRIC, stands for.
#pragma once

#include "cli/common/arguments.h"
#include "cli/completion/candidates.h"

// Offers nothing for one that can be anything, such as TIME.
void placeholder_offer(struct candidates *candidates, const char *placeholder,
		       const struct arguments *arguments);
