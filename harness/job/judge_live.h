// Builds, runs and judges both sides of one case.
#pragma once

#include "job/countdown.h"
#include "job/match.h"
#include "job/workshop.h"

struct court {
	const struct contender *sides;
	const struct settings *settings;
	struct workshop *workshop;
	enum metric metric;
	bool has_overrides;	   // then HEAD is not the only one to have edited its scenarios
	size_t cases;		   // in the whole matrix
	const char *artifact_base; // the folder whose .artifacts gets the stacks
	struct countdown countdown;
	double cases_done;
};

// The change has its threshold. A side that cannot be measured is a verdict; the errors are a
// mistake in a scenario file and Ctrl-C.
struct error *judge_live(const struct court *court, const struct match *match,
			 struct case_change *change);

// Runs a case that BASE lacks once, and notes a failure in its measurement. A broken case that was
// let in would fail every later comparison, even that of its repair.
struct error *judge_newcomer(const struct court *court, const struct match *match,
			     struct case_change *change);
