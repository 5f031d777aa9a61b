// The digest of an operation's answer.
#pragma once

#include "bench/worker/launch.h"

struct answer {
	const char *digest; // interned; NULL if it gives no answer, or is unsteady
	bool is_unsteady;   // two runs of the same build disagreed
};

// From two fresh workers that each run exactly one iteration.
struct error *digest_answer(const struct launch *launch, struct answer *answer);

// Whether a fresh worker gets through one iteration.
struct error *digest_try(const struct launch *launch);
