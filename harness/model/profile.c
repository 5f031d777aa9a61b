#include "model/profile.h"

#include "base/index.h"
#include "base/text.h"

struct profile_index {
	struct index *functions, *frames, *nodes, *threads, *tallies;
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
						  index_new(), index_new() };
	profile_add_node(profile, PROFILE_ROOT, UINT32_MAX);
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
	index_free(profile->index->nodes);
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
	struct node node = { parent, frame };
	struct index_key key = { parent, frame, 0 };
	return add(profile->nodes, profile->index->nodes, key, &node);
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
	profile->samples += tally.samples;
	profile->weight += tally.weight;
}
