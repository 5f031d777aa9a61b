// Finds the commit that changed a case. docs/bisect.md describes the search.
#pragma once

#include "bench/bisect/prober.h"

// Commits are interned.
struct bisection {
	const char *first_bad;	       // NULL if there is none, or it cannot be told
	GPtrArray *candidates;	       // the commits that may hold the change, oldest first
	GPtrArray *skipped;	       // those that could not be measured
	bool is_spread;		       // no one commit holds most of the change
	struct comparison *comparison; // of the step, or else of the two ends
	GString *conclusion;	       // lines for people
	struct error *doubt;	       // why it cannot tell, or NULL
};

void bisection_cleanup(struct bisection *bisection); // Accepts a zeroed one.

// `options` is a text that differs for any search that this one should not resume.
struct error *bisect_job_run(struct prober *prober, const char *const ends[SIDES],
			     const char *options, struct bisection *bisection);
