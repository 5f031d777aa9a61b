// Builds a project's suites, and has their adapters list their cases.
#pragma once

#include "bench/project/project.h"
#include "model/comparison.h"

// Call it once, before any case of the project is selected. It leaves alone a suite that none of
// the patterns could match; NULL, or no patterns, means every case. A suite that cannot be built is
// an error only if nothing else is wanted; otherwise one case stands for it.
struct error *discovery_run(struct project *project, const char *const *patterns);
// The same for two projects at once, of which either may be NULL, and with a timeout for listing in
// place of their own. Beside a HEAD, BASE may be all broken. After an error, *at_fault says whose
// it is.
struct error *discovery_run_sides(struct project *const projects[SIDES],
				  const char *const *patterns, uint64_t timeout_ns,
				  enum side *at_fault);
