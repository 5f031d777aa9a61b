// Times one side against the other, with fresh pairs, until the answer is sure. It uses turns, and
// goes over to running one process at a time if turns cannot be trusted.
#pragma once

#include "bench/timing/pair.h"

struct paired_run_goal {
	double threshold;   // NAN to ask only how large the change is
	size_t cases;	    // in the whole matrix
	uint64_t budget_ns; // 0 to spend what the decision needs, within a limit
	struct horizon_setting horizon;
	enum schedule schedule;
	// Told of each pair as it ends. May be NULL.
	void (*on_pair)(void *context, double share_of_budget);
	void *context;
};

struct paired_run_outcome {
	struct interval change;
	enum verdict verdict;
	int pairs, long_pairs;
	double spent_ns;
	enum schedule schedule;	   // that gave the figures
	const char *why_not_turns; // interned: a clause, if turns were found wanting; or NULL
	double start_change;	   // of the short pairs, if the horizon's is another; or NAN
	double cpu_ns_per_op[SIDES];
	double crowded;	       // see other_load_since
	bool is_load_decisive; // other programs may have decided the change, so there is no verdict
	bool is_same_code;     // see same_code
};

// Settles the pairing. Fills in the times, horizon, CPUs and peak memory of the two measurements.
struct error *paired_run_run(struct pairing *pairing, const struct paired_run_goal *goal,
			     struct measurement *const sides[SIDES],
			     struct paired_run_outcome *outcome);
