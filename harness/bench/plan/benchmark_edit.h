// Finds whether a case's benchmark differs between the sides: its own code, data or declared work.
#pragma once

#include "bench/plan/match.h"

struct benchmark_edit {
	const char *declared; // what differs in its scenario or its arguments, such as "its input"
	bool is_own;	      // which each side keeps, although scenarios come from HEAD
	GPtrArray *files;     // the interned paths of its code and data that differ, in order
	GPtrArray *overlay;   // those, and the files that must go with them
	bool may_hold_code;   // they may also hold the code under test
};

struct benchmark_edits;

// NULL unless both sides are projects in folders. With `has_overrides`, HEAD's parameters are not
// the ones that it declares.
struct benchmark_edits *benchmark_edits_open(const struct comparison_side sides[SIDES],
					     bool has_overrides);
void benchmark_edits_close(struct benchmark_edits *edits); // Accepts NULL.
DEFINE_SCOPED(benchmark_edits, benchmark_edits_close)

// Both sides must declare the case. The arrays are never NULL, and belong to `edits`.
struct benchmark_edit benchmark_edits_of(struct benchmark_edits *edits, const struct match *match);
