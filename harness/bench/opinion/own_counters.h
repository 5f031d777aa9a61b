// Takes the benchmarks' own counters from the reports of their framework's runner.
#pragma once

#include "bench/opinion/checked_case.h"
#include "bench/opinion/own_suite.h"

// `cases` are of struct checked_case, and `results` is a table of own_report_read, or NULL.
void own_counters_add(const GPtrArray *cases, enum side side, GHashTable *results);

// Runs again, for other lengths of time, the cases whose sides may differ. With one side, it is all
// those that have counters.
struct error *own_counters_repeat(const GPtrArray *cases, const struct own_suite suites[SIDES]);
