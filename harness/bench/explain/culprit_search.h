// Explains a change in time: samples both sides as they were timed, and names the functions behind
// it.
#pragma once

#include "bench/timing/pair.h"
#include "config/settings.h"

// What the timing found, beyond the change's own figures.
struct timed_change {
	enum schedule schedule;
	double start_change; // see struct paired_change
	double cpu_ns_per_op[SIDES];
};

// Fills in the change's profiles and culprits, adds to its reason, and keeps both sides' stacks
// under `artifact_base`/.artifacts/compare.
struct error *culprit_search_run(struct pair_plan *plan, struct timed_change timed,
				 const struct settings *settings, const char *artifact_base,
				 struct case_change *change);
