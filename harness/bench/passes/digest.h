// The digest of an operation's answer.
#pragma once

#include "bench/worker/launch.h"

struct answer {
	const char *digest; // interned; NULL if it gives no answer, or is unsteady
	bool is_unsteady;   // two runs of the same build disagreed
	int runs;
	double first_call_ns; // the least that the iteration took
	double run_ns;	      // how long the last took, set-up included
};

// Runs a fresh worker for exactly one iteration, and takes in its answer. Zero that first.
struct error *digest_add_run(const struct launch *launch, struct answer *answer);

// From two such runs.
struct error *digest_answer(const struct launch *launch, struct answer *answer);

// Whether a fresh worker gets through one iteration.
struct error *digest_try(const struct launch *launch);
