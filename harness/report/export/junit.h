// JUnit XML: a test for each case, with its operation as the class.
#pragma once

#include "model/comparison.h"
#include "store/result.h"

void junit_write_result(GString *out, const struct result *result);

// Exit code 3 is a failure and 2 an error. A case that passes without being judged is skipped.
void junit_write_comparison(GString *out, const struct comparison *comparison);
