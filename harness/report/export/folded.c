#include "report/export/folded.h"

#include "model/call_tree.h"

#include <inttypes.h>
#include <string.h>

static void append_name(GString *stack, const char *name)
{
	size_t start = stack->len;
	g_string_append(stack, *name ? name : "[unknown]");
	g_strdelimit(stack->str + start, ";", ':');
}

static char *stack_text(const struct profile *profile, const struct call_tree *tree,
			const struct tally *tally)
{
	GString *stack = g_string_new(NULL);
	const struct thread *thread =
		&g_array_index(profile->threads, struct thread, tally->thread);
	// Stacks that were read from this format have no thread.
	if (thread->tid || *thread->name || tally->node == PROFILE_ROOT)
		append_name(stack, thread->name);
	g_autoptr(GArray) path = call_tree_path(tree, tree->call_of_node[tally->node]);
	for (guint i = 0; i < path->len; i++) {
		const struct call *call = &tree->calls[g_array_index(path, uint32_t, i)];
		if (stack->len)
			g_string_append_c(stack, ';');
		append_name(stack, profile_function(profile, call->function)->name);
	}
	return g_string_free(stack, FALSE);
}

static int compare_stacks(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
	return strcmp(left, right);
}

struct writer {
	GString *out;
	const struct profile *profile;
	uint64_t written;
};

static gboolean write_line(void *stack, void *weight, void *data)
{
	struct writer *writer = data;
	uint64_t amount = profile_amount(writer->profile, &writer->written, *(uint64_t *)weight);
	if (amount)
		g_string_append_printf(writer->out, "%s %" PRIu64 "\n", (char *)stack, amount);
	return FALSE;
}

void folded_write(GString *out, const struct profile *profile)
{
	SCOPED(call_tree) struct call_tree *tree = call_tree_new(profile, CALL_TREE_EXACT);
	g_autoptr(GTree) lines = g_tree_new_full(compare_stacks, NULL, g_free, g_free);
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = &g_array_index(profile->tallies, struct tally, i);
		g_autofree char *stack = stack_text(profile, tree, tally);
		uint64_t *sum = g_tree_lookup(lines, stack);
		if (!sum) {
			sum = g_new0(uint64_t, 1);
			g_tree_insert(lines, g_steal_pointer(&stack), sum);
		}
		*sum += tally->weight;
	}
	g_tree_foreach(lines, write_line, &(struct writer){ out, profile, 0 });
}
