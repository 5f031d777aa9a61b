// --where NAME=VALUE, or with != < <= > >=.
#pragma once

#include "base/error.h"
#include "model/case.h"

// Keeps the `const struct bench_case *` that meet every condition; only their parameters are read.
// `conditions` ends with NULL. A case that lacks the parameter meets none, numbers are compared by
// value, and a string is matched as a shell glob. A condition that leaves no case is an error.
struct error *filter_cases(const char *const *conditions, GPtrArray *cases);
