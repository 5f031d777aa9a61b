// Plans the comparison of two sides, and gives every case its row.
#pragma once

#include "bench/compare/compare_request.h"

// Fills in a comparison that has its metric and shard. After an interrupt it still has a row for
// every case, but is not complete.
struct error *compare_job_run(const struct compare_request *request, struct comparison *comparison);
