// One side of a comparison: a project to build and run, or a result that was stored.
#pragma once

#include "bench/project/checkout.h"
#include "bench/project/project.h"
#include "model/comparison.h"
#include "report/profile_loader.h"
#include "store/result.h"

// With neither a project nor a result, it is a folder or revision that has no scenarios.
struct comparison_side {
	const char *label, *commit;
	struct project *project;
	char *root; // the project's real path
	struct result *stored;
	char *artifact_folder;	       // where `stored` came from, if from one
	struct loaded_profile *loaded; // in place of all those: a profile that is of no case
	struct checkout *checkout;
	const char *const *overlay; // borrowed, or NULL
	char **copied;		    // the files that side_open_again took from HEAD, or NULL
	bool has_work_tree_files;   // in its checkout
	int64_t opened_us;	    // by the calendar, and before any build of it
};

// The overlay of the project around the current folder: git's pathspecs for its benchmarks. The
// caller frees it.
struct error *side_current_benchmarks(char ***overlay);
// A text that changes when one of those files does. The caller frees it.
char *side_describe_overlay(const char *folder, const char *const *overlay);

// Checks out a commit of the repository around `here`, or its work tree for NULL. The work tree's
// files that `overlay` matches replace its own; that may be NULL. The side must have its label.
struct error *side_open_commit(struct comparison_side *side, const char *here, const char *commit,
			       const char *const *overlay);
// Another checkout of BASE, which must be one, with HEAD's version of those files of the project.
struct error *side_open_again(struct comparison_side *side,
			      const struct comparison_side sides[SIDES], const char *const *paths);
void side_cleanup(struct comparison_side *side);

// Whether what stands in HEAD's place is no side, but picks cases of the project around us.
bool sides_is_pattern(const char *typed);

// Opens the sides as typed. With a NULL head, that is the project around the current folder; and
// then a revision as base stands for its merge base with HEAD.
struct error *sides_open(const char *base, const char *head, const char *const *overlay,
			 struct comparison_side sides[SIDES]);
// Builds the suites that the patterns could match, and finds their cases. The timeout is for the
// finding alone.
struct error *sides_discover(struct comparison_side sides[SIDES], const char *const *patterns,
			     uint64_t timeout_ns);
void sides_cleanup(struct comparison_side (*sides)[SIDES]);
