#include "model/ranking.h"

#include "base/index.h"

static int descending(uint64_t a, uint64_t b)
{
	return (a < b) - (a > b);
}

// A real function, or one function as inlined into a real one.
struct sum {
	uint32_t function;
	uint32_t host;	 // the sum of the real function; its own index if it is one
	uint32_t active; // how many of its calls are on the stack being walked
	uint64_t self, total;
	GArray *inlined;
};

// Gives the index of each call's sum.
static uint32_t *add_selves(const struct call_tree *tree, struct sum *sums, uint32_t *count)
{
	SCOPED(index) struct index *index = index_new();
	uint32_t *sum_of = g_new0(uint32_t, tree->count);
	for (uint32_t i = 1; i < tree->count; i++) {
		const struct call *call = &tree->calls[i];
		bool inlined = call->inlined && call->parent != PROFILE_ROOT;
		uint32_t host = inlined ? sums[sum_of[call->parent]].host : 0;
		if (index_add(index, (struct index_key){ call->function, inlined, host },
			      &sum_of[i]))
			sums[(*count)++] = (struct sum){ .function = call->function,
							 .host = inlined ? host : sum_of[i] };
		sums[sum_of[i]].self += call->self;
		if (inlined)
			sums[host].self += call->self;
	}
	return sum_of;
}

// A depth-first walk, in which only the outermost call of a function adds to its total.
static void add_totals(const struct call_tree *tree, const uint32_t *sum_of, struct sum *sums)
{
	uint32_t at = tree->calls[PROFILE_ROOT].first_child;
	while (at != PROFILE_ROOT) {
		if (!sums[sum_of[at]].active++)
			sums[sum_of[at]].total += tree->calls[at].total;
		uint32_t next = tree->calls[at].first_child;
		for (; !next && at != PROFILE_ROOT; at = tree->calls[at].parent) {
			sums[sum_of[at]].active--;
			next = tree->calls[at].next_sibling;
		}
		at = next;
	}
}

static int compare_functions(const void *left, const void *right)
{
	const struct ranked_function *a = left, *b = right;
	return a->self != b->self ? descending(a->self, b->self) : descending(a->total, b->total);
}

static void clear_function(void *function)
{
	g_clear_pointer(&((struct ranked_function *)function)->inlined, g_array_unref);
}

GArray *ranking_functions(const struct profile *profile)
{
	SCOPED(call_tree) struct call_tree *tree = call_tree_new(profile, CALL_TREE_EXACT);
	g_autofree struct sum *sums = g_new0(struct sum, tree->count);
	uint32_t count = 0;
	g_autofree uint32_t *sum_of = add_selves(tree, sums, &count);
	add_totals(tree, sum_of, sums);

	GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct ranked_function));
	g_array_set_clear_func(functions, clear_function);
	// Backwards, so that a host's list is whole by the time that the host is reached.
	for (uint32_t i = count; i-- > 0;) {
		const struct sum *sum = &sums[i];
		if (!sum->total)
			continue;
		if (sum->inlined)
			g_array_sort(sum->inlined, compare_functions);
		struct ranked_function row = { sum->function, sum->self, sum->total, sum->inlined };
		GArray **list = sum->host == i ? &functions : &sums[sum->host].inlined;
		if (!*list)
			*list = g_array_new(FALSE, FALSE, sizeof row);
		g_array_append_val(*list, row);
	}
	g_array_sort(functions, compare_functions);
	return functions;
}

static int compare_lines(const void *left, const void *right)
{
	const struct ranked_line *a = left, *b = right;
	return descending(a->self, b->self);
}

uint32_t ranking_line_node(const struct profile *profile, uint32_t node)
{
	while (node != PROFILE_ROOT && profile_node(profile, node)->parent != PROFILE_ROOT &&
	       !profile_node_frame(profile, node)->line &&
	       profile_node_frame(profile, node)->inlined)
		node = profile_node(profile, node)->parent;
	return node;
}

GArray *ranking_lines(const struct profile *profile)
{
	SCOPED(index) struct index *index = index_new();
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct ranked_line));
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = &g_array_index(profile->tallies, struct tally, i);
		if (tally->node == PROFILE_ROOT || !tally->weight)
			continue;
		const struct frame *frame =
			profile_node_frame(profile, ranking_line_node(profile, tally->node));
		if (!frame->file || !frame->line)
			continue;
		struct ranked_line line = { frame->function, frame->file, frame->line, 0 };
		struct index_key key = { line.function, (uintptr_t)line.file, line.line };
		uint32_t number;
		if (index_add(index, key, &number))
			g_array_append_val(lines, line);
		g_array_index(lines, struct ranked_line, number).self += tally->weight;
	}
	g_array_sort(lines, compare_lines);
	return lines;
}

static int compare_paths(const void *left, const void *right, void *data)
{
	const struct call *calls = data;
	return descending(calls[*(const uint32_t *)left].self,
			  calls[*(const uint32_t *)right].self);
}

GArray *ranking_paths(const struct call_tree *tree)
{
	GArray *paths = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	for (uint32_t i = 1; i < tree->count; i++)
		if (tree->calls[i].self)
			g_array_append_val(paths, i);
	g_array_sort_with_data(paths, compare_paths, tree->calls);
	return paths;
}

static int compare_threads(const void *left, const void *right)
{
	const struct ranked_thread *a = left, *b = right;
	return descending(a->weight, b->weight);
}

GArray *ranking_threads(const struct profile *profile)
{
	GArray *threads = g_array_new(FALSE, TRUE, sizeof(struct ranked_thread));
	g_array_set_size(threads, profile->threads->len);
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = &g_array_index(profile->tallies, struct tally, i);
		struct ranked_thread *sum =
			&g_array_index(threads, struct ranked_thread, tally->thread);
		sum->thread = tally->thread;
		sum->samples += tally->samples;
		sum->weight += tally->weight;
	}
	g_array_sort(threads, compare_threads);
	while (threads->len &&
	       !g_array_index(threads, struct ranked_thread, threads->len - 1).weight)
		g_array_set_size(threads, threads->len - 1);
	return threads;
}
