// The files of two sides, once both are built. A file is the same on both if it differs only in its
// debug information, and in its side's folder and commit. Paths are from the top of the trees.
#pragma once

#include "bench/plan/open_watch.h"
#include "bench/plan/side.h"

struct tree_diff {
	const char *tops[SIDES], *commits[SIDES];
	struct open_watch *watches[SIDES]; // on every folder
	GHashTable *changed;		   // a set; with "folder/" for one whose names differ
	bool has_changed_link;
	bool may_reach_out;   // "../" leads somewhere else on each side
	GHashTable *verdicts; // of the files that were compared, by name and time
};

// False if the folders cannot be watched. Call tree_diff_cleanup in any case.
bool tree_diff_open(struct tree_diff *trees, const struct comparison_side sides[SIDES]);
void tree_diff_cleanup(struct tree_diff *trees);

// As it is now, which a program may have changed since the trees were opened.
bool tree_diff_is_same(struct tree_diff *trees, const char *inside);

bool tree_diff_is_same_text(const struct tree_diff *trees, const char *base, const char *head);

// Whether HEAD's file holds any of some names, in UTF-8 or UTF-16.
bool tree_diff_mentions(const struct tree_diff *trees, const char *inside, const GPtrArray *names);
