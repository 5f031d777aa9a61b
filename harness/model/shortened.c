#include "model/shortened.h"

#include "base/index.h"

#include <math.h>
#include <string.h>

#define MOST_OUTER_FRAMES 64 // of a stack that is shortened
#define CLOSE_ENOUGH 1.1     // the ratio of the weights at which the search ends

struct stack {
	uint64_t total, bytes;
	uint32_t depth;
	uint32_t kept; // the outer frames that it has when shortened, as a node
};

struct plan {
	const struct profile *profile;
	struct stack *stacks; // one for each node
	double light;	      // what weighs no more than this may be left out
};

static size_t name_bytes(const struct plan *plan, uint32_t node)
{
	const struct stack *stacks = plan->stacks;
	return stacks[node].bytes - stacks[profile_node(plan->profile, node)->parent].bytes;
}

static void measure_stacks(struct plan *plan)
{
	const struct profile *profile = plan->profile;
	struct stack *stacks = plan->stacks;
	for (guint i = 0; i < profile->tallies->len; i++)
		stacks[profile_tally(profile, i)->node].total += profile_tally(profile, i)->weight;
	for (uint32_t node = profile->nodes->len; --node;)
		stacks[profile_node(profile, node)->parent].total += stacks[node].total;
	for (uint32_t node = 1; node < profile->nodes->len; node++) {
		const struct stack *above = &stacks[profile_node(profile, node)->parent];
		stacks[node].bytes =
			above->bytes + strlen(profile_node_function(profile, node)->name) + 1;
		stacks[node].depth = above->depth + 1;
	}
}

static void set_light(struct plan *plan, double light)
{
	plan->light = light;
	for (uint32_t node = 1; node < plan->profile->nodes->len; node++) {
		struct stack *stack = &plan->stacks[node];
		bool is_kept = (double)stack->total > light && stack->depth <= MOST_OUTER_FRAMES;
		stack->kept =
			is_kept ? node
				: plan->stacks[profile_node(plan->profile, node)->parent].kept;
	}
}

static bool stays_whole(const struct plan *plan, const struct tally *tally)
{
	const struct stack *stack = &plan->stacks[tally->node];
	return (double)tally->weight > plan->light ||
	       stack->depth <= plan->stacks[stack->kept].depth + 1;
}

static bool fits(struct plan *plan, double light, double bytes_left)
{
	const struct profile *profile = plan->profile;
	set_light(plan, light);
	SCOPED(index) struct index *lines = index_new();
	for (guint i = 0; i < profile->tallies->len && bytes_left >= 0; i++) {
		const struct tally *tally = profile_tally(profile, i);
		const struct stack *stack = &plan->stacks[tally->node];
		struct index_key key = { tally->thread, stack->kept,
					 profile_node(profile, tally->node)->frame };
		uint32_t number;
		size_t bytes = stack->bytes;
		if (!stays_whole(plan, tally)) {
			if (!index_add(lines, key, &number))
				continue;
			bytes = plan->stacks[stack->kept].bytes + sizeof FRAME_LEFT_OUT +
				name_bytes(plan, tally->node);
		}
		bytes_left -=
			(double)(bytes + strlen(profile_thread(profile, tally->thread)->name));
	}
	return bytes_left >= 0;
}

// Frames keep their numbers in the copy.
static struct profile *copy_frames(const struct profile *profile)
{
	struct profile *copy = profile_new();
	for (guint i = 0; i < profile->functions->len; i++)
		profile_add_function(copy, *profile_function(profile, i));
	for (guint i = 0; i < profile->frames->len; i++)
		profile_add_frame(copy, g_array_index(profile->frames, struct frame, i));
	for (guint i = 0; i < profile->threads->len; i++)
		profile_add_thread(copy, *profile_thread(profile, i));
	copy->kind = profile->kind;
	return copy;
}

static struct profile *shorten(const struct plan *plan, double *share)
{
	const struct profile *profile = plan->profile;
	struct profile *copy = copy_frames(profile);
	uint32_t gap = profile_add_frame(
		copy, (struct frame){ .function = profile_add_function(
					      copy, (struct function){ .name = FRAME_LEFT_OUT }) });
	g_autofree uint32_t *copies = g_new0(uint32_t, profile->nodes->len);
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = profile_tally(profile, i);
		uint32_t at =
			stays_whole(plan, tally) ? tally->node : plan->stacks[tally->node].kept;
		for (; at && !copies[at]; at = profile_node(profile, at)->parent)
			copies[at] = 1;
	}
	for (uint32_t at = 1; at < profile->nodes->len; at++)
		if (copies[at])
			copies[at] =
				profile_add_node(copy, copies[profile_node(profile, at)->parent],
						 profile_node(profile, at)->frame);
	for (guint i = 0; i < profile->tallies->len; i++) {
		struct tally tally = *profile_tally(profile, i);
		if (stays_whole(plan, &tally)) {
			tally.node = copies[tally.node];
		} else {
			uint32_t above =
				profile_add_node(copy, copies[plan->stacks[tally.node].kept], gap);
			tally.node = profile_add_node(copy, above,
						      profile_node(profile, tally.node)->frame);
			*share += (double)tally.weight / (double)profile->weight;
		}
		profile_add_tally(copy, tally);
	}
	return copy;
}

struct profile *shortened_profile(const struct profile *profile, double most_bytes, double *share)
{
	*share = 0;
	g_autofree struct stack *stacks = g_new0(struct stack, profile->nodes->len);
	struct plan plan = { profile, stacks, 0 };
	measure_stacks(&plan);
	if (fits(&plan, -1, most_bytes))
		return NULL;
	double low = 0.5, high = (double)profile->weight;
	while (high > low * CLOSE_ENOUGH) {
		double middle = sqrt(low * high);
		*(fits(&plan, middle, most_bytes) ? &high : &low) = middle;
	}
	set_light(&plan, high);
	return shorten(&plan, share);
}
