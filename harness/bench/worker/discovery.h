// Builds a project's suites, and has their adapters list their cases.
#pragma once

#include "bench/project/project.h"

// Call it once, before any case of the project is selected. It leaves alone a suite that none of
// the patterns could match; NULL, or no patterns, means every case.
struct error *discovery_run(struct project *project, const char *const *patterns);
