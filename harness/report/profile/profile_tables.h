// The tables of a text profile, each indented by two spaces. The profile must have samples.
#pragma once

#include "model/call_tree.h"
#include "report/text/subject.h"

struct extent {
	unsigned rows; // at most
	bool fitted;   // to a screen's width, by shortening names
};

// Each takes the list of the same name from model/ranking.h.
void profile_tables_functions(GString *out, const struct subject *subject, const GArray *functions,
			      struct extent extent);
void profile_tables_lines(GString *out, const struct subject *subject, const GArray *lines,
			  struct extent extent);
void profile_tables_threads(GString *out, const struct subject *subject, const GArray *threads,
			    unsigned rows);

// The heaviest stacks, each fitted to one line.
void profile_tables_paths(GString *out, const struct subject *subject, const struct call_tree *tree,
			  unsigned rows);

// Callers above their callees, down to 1% of the profile.
void profile_tables_tree(GString *out, const struct subject *subject, const struct call_tree *tree);
