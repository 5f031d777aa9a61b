#include "model/call_tree.h"

#include "base/index.h"

static bool starts_programs(const struct function *function)
{
	static const char *const names[] = { "_start",	     "main",	"clone",
					     "clone3",	     "__clone", "__clone3",
					     "start_thread", "hp_main", NULL };
	// Most of the C library's start-up code has a name only in its debug package.
	if (function->unnamed)
		return g_str_has_prefix(function->module, "libc.so");
	return g_strv_contains(names, function->name) ||
	       g_str_has_prefix(function->name, "__libc_start_");
}

// The call that `function`, running under `parent`, is a repeat of, or PROFILE_ROOT.
static uint32_t repeated_call(const struct call *calls, uint32_t parent, const struct frame *frame)
{
	while (!frame->inlined && calls[parent].inlined)
		parent = calls[parent].parent;
	return calls[parent].function == frame->function ? parent : PROFILE_ROOT;
}

static void merge_nodes(struct call_tree *tree, const struct profile *profile, bool brief)
{
	SCOPED(tree_index) struct tree_index *index = tree_index_new();
	g_autofree bool *left_out = g_new0(bool, profile->nodes->len);
	for (uint32_t node = 1; node < profile->nodes->len; node++) {
		const struct frame *frame = profile_node_frame(profile, node);
		uint32_t above = profile_node(profile, node)->parent;
		// A start-up frame keeps a call for its own samples, but is nobody's caller.
		uint32_t parent = left_out[above] ? PROFILE_ROOT : tree->call_of_node[above];
		left_out[node] = brief && parent == PROFILE_ROOT &&
				 starts_programs(profile_function(profile, frame->function));

		uint32_t call = brief ? repeated_call(tree->calls, parent, frame) : PROFILE_ROOT;
		if (call != PROFILE_ROOT)
			tree->calls[call].recursive = true;
		else if (tree_index_add(index, parent, frame->function * 2 + frame->inlined, &call))
			tree->calls[tree->count++] = (struct call){
				.parent = parent,
				.function = frame->function,
				.depth = tree->calls[parent].depth + 1,
				.inlined = frame->inlined,
			};
		tree->call_of_node[node] = call;
	}
}

static void add_weights(struct call_tree *tree, const struct profile *profile)
{
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = &g_array_index(profile->tallies, struct tally, i);
		struct call *call = &tree->calls[tree->call_of_node[tally->node]];
		call->self += tally->weight;
		call->total += tally->weight;
		call->samples += tally->samples;
	}
	for (uint32_t i = tree->count - 1; i > PROFILE_ROOT; i--) {
		const struct call *call = &tree->calls[i];
		tree->calls[call->parent].total += call->total;
		tree->calls[call->parent].samples += call->samples;
	}
}

static int heavier_first(const void *left, const void *right, void *data)
{
	const struct call *calls = data;
	uint64_t a = calls[*(const uint32_t *)left].total,
		 b = calls[*(const uint32_t *)right].total;
	return (a < b) - (a > b);
}

static void add_first_child(struct call_tree *tree, uint32_t call)
{
	struct call *parent = &tree->calls[tree->calls[call].parent];
	tree->calls[call].next_sibling = parent->first_child;
	parent->first_child = call;
}

static void link_children(struct call_tree *tree)
{
	for (uint32_t call = tree->count; --call;)
		add_first_child(tree, call);
	g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	for (struct call *parent = tree->calls; parent < tree->calls + tree->count; parent++) {
		if (!parent->first_child || !tree->calls[parent->first_child].next_sibling)
			continue;
		g_array_set_size(order, 0);
		for (uint32_t at = parent->first_child; at; at = tree->calls[at].next_sibling)
			g_array_append_val(order, at);
		g_array_sort_with_data(order, heavier_first, tree->calls);
		parent->first_child = PROFILE_ROOT;
		for (guint i = order->len; i--;)
			add_first_child(tree, g_array_index(order, uint32_t, i));
	}
}

struct call_tree *call_tree_new(const struct profile *profile, enum call_tree_form form)
{
	struct call_tree *tree = g_new(struct call_tree, 1);
	*tree = (struct call_tree){ .calls = g_new0(struct call, profile->nodes->len),
				    .count = 1,
				    .call_of_node = g_new0(uint32_t, profile->nodes->len) };
	tree->calls[PROFILE_ROOT].function = UINT32_MAX;
	merge_nodes(tree, profile, form == CALL_TREE_BRIEF);
	add_weights(tree, profile);
	link_children(tree);
	return tree;
}

void call_tree_free(struct call_tree *tree)
{
	if (!tree)
		return;
	g_free(tree->calls);
	g_free(tree->call_of_node);
	g_free(tree);
}

GArray *call_tree_path(const struct call_tree *tree, uint32_t call)
{
	GArray *path = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_array_set_size(path, tree->calls[call].depth);
	for (; call != PROFILE_ROOT; call = tree->calls[call].parent)
		g_array_index(path, uint32_t, tree->calls[call].depth - 1) = call;
	return path;
}
