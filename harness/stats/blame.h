// Lays each stack to the function that answers for it: the deepest changed one that can explain
// its gain, or else the one that it was spent in.
#pragma once

#include "stats/gains.h"

// What the sources and the runtime tell about the profiles' functions. Any member may be NULL.
struct code_facts {
	GHashTable *changed; // the names, as their profiles have them, that the change bears on
	GHashTable *renamed; // from BASE's name to HEAD's
	// Whether an edit of a changed function can affect what it costs at that frame. The callee
	// may be NULL.
	bool (*reaches)(void *context, enum side side, const struct function *function,
			const struct frame *frame, const char *callee);
	void *context;
	bool (*allocates)(const struct function *function);
	bool (*collects)(const struct function *function);
};

struct blame {
	struct attribution *attribution;
	const struct criteria *criteria;
	const struct code_facts *facts;
	GHashTable *suspects; // the attribution's names that are changed, and were not cleared
};

// Changes the attribution's stacks. All three must outlast the result.
struct blame *blame_new(struct attribution *attribution, const struct criteria *criteria,
			const struct code_facts *facts);
void blame_free(struct blame *blame);
DEFINE_SCOPED(blame, blame_free)

bool blame_is_changed(const struct blame *blame, const char *name);
