// The values that each of help's placeholders, such as FILE or METRIC, stands for.
#pragma once

#include "cli/arguments.h"
#include "cli/offers.h"

// Offers nothing for one that can be anything, such as TIME.
void placeholder_offer(struct offers *offers, const char *placeholder,
		       const struct arguments *arguments);
