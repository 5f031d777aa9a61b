// Compares one case between commits, and keeps the latest ones built.
#pragma once

#include "bench/bisect/step_log.h"
#include "bench/compare/compare_job.h"

// Set the first four members, and zero the rest.
struct prober {
	const char *folder;
	const struct compare_request *request; // less its sides
	enum metric metric;
	const char *const *overlay; // as for side_open_commit

	const char *patterns[2]; // that name just the case
	GQueue sides;		 // the last used first
};

void prober_cleanup(struct prober *prober);

// Finds the one case of a commit that a pattern names.
struct error *prober_choose_case(struct prober *prober, const char *commit, const char *pattern);

// What counts as a change.
struct probe_goal {
	double threshold; // NAN for the case's own
	int direction;	  // 1 for more, -1 for less, 0 for either
	bool wants_culprits;
};

// A commit that cannot be measured is an outcome, and not an error; `why` then gets the reason,
// interned. The caller owns *comparison, which is NULL if none was made.
struct error *prober_compare(struct prober *prober, const char *const commits[SIDES],
			     struct probe_goal goal, struct step *step, const char **why,
			     struct comparison **comparison);
