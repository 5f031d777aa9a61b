// The text of `summary`.
#pragma once

#include "model/usage.h"

void usage_text_write(GString *out, const struct usage *usage);

// A line a row: "gzip: Cycles: 1200; Instructions: 900; CPI: 1.3333". The usage has both counters.
void usage_text_write_cpi(GString *out, const struct usage *usage);
