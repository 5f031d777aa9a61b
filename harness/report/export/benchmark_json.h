// Google Benchmark's JSON, for the tools and dashboards that read it. A case with no time is left
// out, because they would plot it as a time of 0.
#pragma once

#include "model/comparison.h"
#include "store/result.h"

void benchmark_json_write_result(GString *out, const struct result *result);
void benchmark_json_write_comparison(GString *out, const struct comparison *comparison); // HEAD's
