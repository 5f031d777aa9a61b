// CSV (RFC 4180): a heading, then a line for each case and compared metric. What was not measured
// is empty.
#pragma once

#include "model/comparison.h"
#include "store/result.h"

void csv_write_result(GString *out, const struct result *result);
void csv_write_comparison(GString *out, const struct comparison *comparison);
