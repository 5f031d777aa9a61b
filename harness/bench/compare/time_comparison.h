// Compares the time of a case's two sides, and says what a reader must know about the verdict.
#pragma once

#include "bench/compare/comparer.h"
#include "bench/timing/paired_run.h"

// From the options, the scenario and the settings.
struct paired_run_goal time_comparison_goal(struct case_comparison *compared);

// `change` is the case's own, which also gets its culprits, or a view of it.
struct error *time_comparison_run(struct case_comparison *compared, struct case_change *change);

// A verdict stands without its explanation. So this takes the error of a search for culprits, adds
// it to the reason, and gives it back only after an interrupt.
struct error *time_comparison_excuse(struct error *err, struct case_change *change);
