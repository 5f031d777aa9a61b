// One side of a comparison: a project to build and run, or a result that was stored.
#pragma once

#include "bench/plan/checkout.h"
#include "bench/plan/project.h"
#include "model/comparison.h"
#include "store/result.h"

// With neither a project nor a result, it is a folder or revision that has no scenarios.
struct comparison_side {
	const char *label, *commit;
	struct project *project;
	char *root; // the project's real path
	struct result *stored;
	char *artifact_folder; // where `stored` came from, if from one
	struct checkout *checkout;
};

// Whether what stands in HEAD's place is no side, but picks cases of the project around us.
bool sides_is_pattern(const char *typed);

// Opens the sides as typed. With a NULL head, that is the project around the current folder; and
// then a revision as base stands for its merge base with HEAD.
struct error *sides_open(const char *base, const char *head, struct comparison_side sides[SIDES]);
// Builds the suites that the patterns could match, and finds their cases.
struct error *sides_discover(struct comparison_side sides[SIDES], const char *const *patterns);
void sides_cleanup(struct comparison_side (*sides)[SIDES]);
