// Two profiles that are of no case, such as other tools' files. They have shares to compare, but no
// time per iteration, and so no verdict.
#pragma once

#include "bench/plan/side.h"

struct error *profile_comparison_run(const struct comparison_side sides[SIDES],
				     struct comparison *comparison);
