// Measures a matrix.
#pragma once

#include "bench/project/project.h"
#include "model/comparison.h"
#include "store/result.h"

struct bench_request {
	struct project *project;
	const GPtrArray *cases; // of const struct bench_case
	const char *const *overrides;
	const char *relative_to; // an operation, or NULL
	bool is_horizon_typed;	 // then it beats a scenario's
	// For each case, the iterations that it must be timed over, or NAN. May be NULL.
	const double *horizons;
	unsigned metrics;    // that it must give; instructions are counted only on demand
	bool repeats_counts; // of those metrics, to learn whether they are exact
	bool adds_unlisted;  // benchmarks that only a framework's own runner finds
};

// Adds a measurement for each case, and the host, to the result. A case that cannot be measured
// has its `failure`, and the others go on.
struct error *bench_job_run(const struct bench_request *request, struct result *result);
