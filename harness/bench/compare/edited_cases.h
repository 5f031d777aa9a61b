// Cases whose benchmark differs between the sides. Where it is safe, a second checkout of BASE gets
// HEAD's benchmark, so that their verdicts are about the code. No other case runs there.
#pragma once

#include "bench/compare/compare_request.h"
#include "bench/plan/match.h"

struct edited_cases {
	struct comparison_side sides[SIDES]; // that checkout, if there is one, and HEAD, borrowed
	GArray *moved;			     // the struct match of each case that runs there
	GHashTable *by_name;
};

// Finds them among the struct match, and builds that checkout.
void edited_cases_open(struct edited_cases *edited, const struct compare_request *request,
		       const GArray *matches);
void edited_cases_cleanup(struct edited_cases *edited);

// `rows` has what is left of the struct case_change of the moved cases, in order. Takes the case's
// own out. NULL if it was not moved, or if HEAD's benchmark has failed on BASE.
struct case_change *edited_cases_take_row(struct edited_cases *edited, const struct match *match,
					  GPtrArray *rows);

// Sets benchmark_changed and its note, once the case has its verdict.
void edited_cases_mark(const struct edited_cases *edited, struct case_change *change);
