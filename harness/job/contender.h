// One side of a comparison: a project to build and run, or a result that was stored.
#pragma once

#include "model/comparison.h"
#include "plan/checkout.h"
#include "plan/project.h"
#include "store/result.h"

// With neither a project nor a result, it is a folder or revision that has no scenarios.
struct contender {
	const char *label, *commit;
	struct project *project;
	struct result *stored;
	char *artifact_folder; // where `stored` came from, if from one
	struct checkout *checkout;
};

// Whether what stands in HEAD's place is no side, but picks cases of the project around us.
bool contenders_is_pattern(const char *typed);

// Opens the sides as typed. With a NULL head, that is the project around the current folder; and
// then a revision as base stands for its merge base with HEAD.
struct error *contenders_open(const char *base, const char *head, struct contender sides[SIDES]);
void contenders_cleanup(struct contender (*sides)[SIDES]);
