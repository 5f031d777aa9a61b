// The rows of cases that a side could not run.
#pragma once

#include "bench/compare/compared_case.h"

// Takes the gate case's failure, and finds out what it means: that may run a side, so the lanes
// must be idle. It leaves the case open. `may_be_edited` is false if --set, and not only HEAD, has
// changed the scenarios.
void failure_describe(struct compared_case *compared, struct build_cache *builds,
		      bool may_be_edited);

// Runs a case that BASE lacks once, and notes a failure in its measurement. A broken case that was
// let in would fail every later comparison, even that of its repair.
void failure_try_added(const struct comparison_side *head, struct build_cache *builds,
		       const struct match *match, struct case_change *change);

// For a case that was never measured, which stops the gate unless it is accepted. Takes the error.
void failure_mark_unmeasured(struct case_change *change, struct error *why);

// Skips each side that only its framework's own runner can run, since that gives only a time.
void failure_mark_uncounted(const struct match *match, enum metric metric,
			    struct case_change *change);

// For a case that stands for a part of a suite that could not be built.
void failure_mark_broken(const struct comparison_side sides[SIDES], const struct match *match,
			 struct case_change *change);
