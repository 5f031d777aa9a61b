// A case that both sides declare, and its row of the comparison.
#pragma once

#include "bench/plan/match.h"
#include "bench/rounds/gate_case.h"

struct compared_case {
	const struct match *match;
	struct case_change *change; // the comparison's
	struct gate_case *gate;
	bool awaits_culprits, was_replayed;
};
