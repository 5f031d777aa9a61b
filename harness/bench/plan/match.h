// Lines up the cases of two sides.
#pragma once

#include "bench/plan/side.h"

// A side that has the case has it either declared or stored. The sides own both.
struct match {
	const char *name; // interned
	const char *operation, *scenario;
	const struct bench_case *declared[SIDES];
	const struct measurement *stored[SIDES];
	struct bench_case *stand_in; // owned: HEAD's case, if its suite could not list that
	bool is_excluded;	     // by HEAD, which so does not have it
	bool hides_cases;	     // it stands for a broken part, whose cases the other side has
};

// An array of struct match: HEAD's cases that the patterns and conditions pick, then those that
// only BASE has. The overrides apply to HEAD's, or to BASE's where HEAD is stored.
struct error *match_cases(const struct comparison_side sides[SIDES], const char *const *patterns,
			  const char *const *conditions, const char *const *overrides,
			  GArray **out);

// If it stands for a part of a suite that could not be built on that side: why. Or else NULL.
const struct error *match_broken(const struct match *match, enum side side);

// As case_matches, by its name or its former one.
bool match_fits(const struct match *match, const char *pattern);

static inline bool match_has(const struct match *match, enum side side)
{
	return match->declared[side] || match->stored[side];
}
