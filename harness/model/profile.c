#include "model/profile.h"

#include "base/index.h"
#include "base/text.h"

const char *const profile_kind_names[PROFILE_KINDS] = { "cpu", "wall", "allocations" };
const char *const sample_clock_names[SAMPLE_CLOCKS] = { "auto", "cycles", "cpu-clock" };
const char *const profile_kind_units[PROFILE_KINDS] = { "samples", "microseconds", "bytes" };

struct profile_index {
	struct index *functions, *frames, *threads, *tallies;
	struct tree_index *nodes;
};

static const char *interned(const char *text)
{
	if (!text)
		return NULL;
	g_autofree char *printable = text_printable(text);
	return text_intern(printable);
}

// The index of `key` in `array`, to which `entry` is appended if the key is new.
static uint32_t add(GArray *array, struct index *index, struct index_key key, const void *entry)
{
	uint32_t number;
	if (index_add(index, key, &number))
		g_array_append_vals(array, entry, 1);
	return number;
}

struct profile *profile_new(void)
{
	struct profile *profile = g_new0(struct profile, 1);
	profile->functions = g_array_new(FALSE, FALSE, sizeof(struct function));
	profile->frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
	profile->nodes = g_array_new(FALSE, FALSE, sizeof(struct node));
	profile->threads = g_array_new(FALSE, FALSE, sizeof(struct thread));
	profile->tallies = g_array_new(FALSE, FALSE, sizeof(struct tally));
	profile->index = g_new(struct profile_index, 1);
	*profile->index = (struct profile_index){ index_new(), index_new(), index_new(),
						  index_new(), tree_index_new() };
	g_array_append_vals(profile->nodes, &(struct node){ PROFILE_ROOT, UINT32_MAX }, 1);
	return profile;
}

void profile_free(struct profile *profile)
{
	if (!profile)
		return;
	g_array_unref(profile->functions);
	g_array_unref(profile->frames);
	g_array_unref(profile->nodes);
	g_array_unref(profile->threads);
	g_array_unref(profile->tallies);
	index_free(profile->index->functions);
	index_free(profile->index->frames);
	tree_index_free(profile->index->nodes);
	index_free(profile->index->threads);
	index_free(profile->index->tallies);
	g_free(profile->index);
	g_free(profile);
}

uint32_t profile_add_function(struct profile *profile, struct function function)
{
	function.name = interned(function.name);
	function.module = interned(function.module ? function.module : "");
	struct index_key key = { (uintptr_t)function.name, (uintptr_t)function.module, 0 };
	return add(profile->functions, profile->index->functions, key, &function);
}

uint32_t profile_add_frame(struct profile *profile, struct frame frame)
{
	frame.file = interned(frame.file);
	struct index_key key = { (uint64_t)frame.function << 32 | frame.line, (uintptr_t)frame.file,
				 frame.inlined };
	return add(profile->frames, profile->index->frames, key, &frame);
}

uint32_t profile_add_node(struct profile *profile, uint32_t parent, uint32_t frame)
{
	uint32_t number;
	if (tree_index_add(profile->index->nodes, parent, frame, &number))
		g_array_append_vals(profile->nodes, &(struct node){ parent, frame }, 1);
	return number;
}

uint32_t profile_add_thread(struct profile *profile, struct thread thread)
{
	thread.name = interned(thread.name ? thread.name : "");
	struct index_key key = { (uint32_t)thread.pid, (uint32_t)thread.tid,
				 (uintptr_t)thread.name };
	return add(profile->threads, profile->index->threads, key, &thread);
}

void profile_add_tally(struct profile *profile, struct tally tally)
{
	struct tally empty = { .thread = tally.thread, .node = tally.node };
	struct index_key key = { tally.thread, tally.node, 0 };
	uint32_t number = add(profile->tallies, profile->index->tallies, key, &empty);
	struct tally *sum = &g_array_index(profile->tallies, struct tally, number);
	sum->samples += tally.samples;
	sum->weight += tally.weight;
	sum->calls += tally.calls;
	sum->unfreed += tally.unfreed;
	profile->samples += tally.samples;
	profile->weight += tally.weight;
}

static uint64_t amount_of(const struct profile *profile, uint64_t weight)
{
	if (profile->kind == PROFILE_WALL)
		return weight / 1000 + (weight % 1000 >= 500);
	if (profile->kind == PROFILE_ALLOCATIONS || !profile->weight || !profile->samples)
		return weight;
	return (uint64_t)(((unsigned __int128)weight * profile->samples + profile->weight / 2) /
			  profile->weight);
}

uint64_t profile_amount(const struct profile *profile, uint64_t *done, uint64_t weight)
{
	*done += weight;
	return amount_of(profile, *done) - amount_of(profile, *done - weight);
}

uint32_t profile_copy_node(struct profile *to, uint32_t parent, const struct profile *from,
			   uint32_t node)
{
	struct frame frame = *profile_node_frame(from, node);
	frame.function = profile_add_function(to, *profile_node_function(from, node));
	return profile_add_node(to, parent, profile_add_frame(to, frame));
}

static void move_tally(struct profile *to, const struct profile *from, const uint32_t *nodes,
		       struct tally tally)
{
	tally.node = nodes[tally.node];
	tally.thread = profile_add_thread(to, *profile_thread(from, tally.thread));
	profile_add_tally(to, tally);
}

void profile_move_tallies(struct profile *to, const struct profile *from, const uint32_t *nodes)
{
	to->kind = from->kind;
	for (guint i = 0; i < from->tallies->len; i++)
		move_tally(to, from, nodes, *profile_tally(from, i));
}

struct profile *profile_select(const struct profile *profile,
			       bool (*keeps)(const struct profile *profile, struct tally *tally,
					     void *context),
			       void *context)
{
	g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(struct tally));
	g_autofree uint32_t *copies = g_new0(uint32_t, profile->nodes->len);
	for (guint i = 0; i < profile->tallies->len; i++) {
		struct tally tally = *profile_tally(profile, i);
		if (!keeps(profile, &tally, context))
			continue;
		g_array_append_val(kept, tally);
		for (uint32_t at = tally.node; at && !copies[at];
		     at = profile_node(profile, at)->parent)
			copies[at] = 1;
	}
	struct profile *copy = profile_new();
	copy->kind = profile->kind;
	for (uint32_t node = 1; node < profile->nodes->len; node++)
		if (copies[node])
			copies[node] = profile_copy_node(
				copy, copies[profile_node(profile, node)->parent], profile, node);
	for (guint i = 0; i < kept->len; i++)
		move_tally(copy, profile, copies, g_array_index(kept, struct tally, i));
	return copy;
}
