// A profile's stacks by function alone: calls from different lines, and all threads, are merged.
#pragma once

#include "model/profile.h"

// Calls are known by their index. PROFILE_ROOT is above them all, and also stands for "none".
struct call {
	uint32_t parent; // always the lower index
	uint32_t function;
	uint32_t depth;			    // 1 for an outermost frame
	uint32_t first_child, next_sibling; // heaviest first
	bool inlined;
	bool recursive;	      // calls of itself were folded into it
	uint64_t self, total; // weights
	uint64_t samples;     // in `total`
};

struct call_tree {
	struct call *calls;
	uint32_t count;
	uint32_t *call_of_node; // for each node of the profile
};

enum call_tree_form {
	CALL_TREE_EXACT,
	// Without the start-up frames that lead to the program's own code, and with a function
	// that calls itself directly shown once.
	CALL_TREE_BRIEF,
};

struct call_tree *call_tree_new(const struct profile *profile, enum call_tree_form form);
void call_tree_free(struct call_tree *tree);
DEFINE_SCOPED(call_tree, call_tree_free)

// The indices (uint32_t) of the calls from the outermost down to `call`. The caller unrefs it.
GArray *call_tree_path(const struct call_tree *tree, uint32_t call);
