// Times one side against the other, with fresh pairs, until the answer is sure.
#pragma once

#include "bench/timing/pair.h"

struct paired_run_goal {
	double threshold; // NAN to ask only how large the change is
	size_t cases;	  // in the whole matrix
	uint64_t budget_ns;
	// Told of each pair as it ends. May be NULL.
	void (*on_pair)(void *context, double share_of_budget);
	void *context;
};

struct paired_run_outcome {
	struct interval change;
	enum verdict verdict;
	int pairs;
	double cpu_ns_per_op[SIDES];
	double crowded;	   // see other_load_since
	bool is_same_code; // see same_code
};

// Fills in the times, iterations, CPUs and peak memory of the two measurements.
struct error *paired_run_run(struct pairing *pairing, const struct paired_run_goal *goal,
			     struct measurement *const sides[SIDES],
			     struct paired_run_outcome *outcome);
