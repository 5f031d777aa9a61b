// A case whose figures are set beside those of its framework's own runner.
#pragma once

#include "model/comparison.h"

struct checked_case {
	const struct bench_case *cases[SIDES]; // with only one side, BASE is NULL
	double ours[SIDES];		       // times for one iteration, or NAN
	const char *skip;		       // the message, if its loop was skipped
	bool has_failed;		       // then it is not run again
	void *owner;			       // the caller's own
	double untimed[SIDES];		       // the rest of an iteration in our loop, or NAN

	double theirs[SIDES]; // or NAN
	struct reported reported[SIDES];
	// If the framework must time it: the reason and the company, as in struct own_runner.
	const char *reason, *company;
	const char *remark; // a sentence, if it could not be checked or may not be handed over
	unsigned doubts;    // see disagreement_of
};
