// The files of two sides. A file is the same on both if it differs only in its debug information,
// and in its side's folder and commit. Paths are from the top of the trees.
#pragma once

#include "bench/plan/side.h"

enum difference {
	DIFFERENCE_NONE,
	DIFFERENCE_IN_CONTENT, // or in the names that a folder holds
	DIFFERENCE_IN_KIND,    // which a lookup shows: one side lacks it, or may not run it
};

struct tree_diff {
	const struct comparison_side *sides;
	char *tops[SIDES];   // real paths
	GHashTable *changed; // from a path to its enum difference
	bool has_changed_link;
	bool may_reach_out; // "../" leads somewhere else on each side
};

// Both sides must have a project. Nothing is compared yet.
void tree_diff_open(struct tree_diff *trees, const struct comparison_side sides[SIDES]);
void tree_diff_cleanup(struct tree_diff *trees);

// Each fills in `changed`: from all the files, or from just those that git knows, if it can say.
void tree_diff_compare_all(struct tree_diff *trees);
void tree_diff_compare_sources(struct tree_diff *trees);

enum difference tree_diff_lookup(const struct tree_diff *trees, const char *inside);
// Whether it is of git's or the runner's own records, which are never compared.
bool tree_diff_leaves_out(const char *inside);

bool tree_diff_is_same_file(const struct tree_diff *trees, const char *inside); // as it is now
// Whether BASE's program and HEAD's have the same arguments, stdin and stdout.
bool tree_diff_is_same_run(const struct tree_diff *trees, const struct program *one,
			   const struct program *other);

// The bytes of a regular file, or NULL.
GBytes *tree_diff_map(const char *path);
