#include "stats/attribution.h"

#include "base/text.h"

#include <string.h>

// A function with this many samples on one side is not missing from the other by chance.
#define SURELY_SEEN_SAMPLES 6

static const struct tally *tally_at(const struct profile *profile, guint index)
{
	return &g_array_index(profile->tallies, struct tally, index);
}

// The frame that entered the kernel is one that the program's author can change.
static uint32_t outside_kernel(const struct profile *profile, uint32_t node)
{
	for (uint32_t at = node; at != PROFILE_ROOT; at = profile_node(profile, at)->parent)
		if (strcmp(profile_node_function(profile, at)->module, "[kernel]") != 0)
			return at;
	return node;
}

// Adds the modules in which `profile` has a busy unnamed function at an offset that `other` lacks.
static void find_shifted_modules(const struct profile *profile, const struct profile *other,
				 GHashTable *modules)
{
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < other->functions->len; i++)
		g_hash_table_add(known, (void *)profile_function(other, i)->name);

	g_autofree uint64_t *samples = g_new0(uint64_t, profile->functions->len);
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = tally_at(profile, i);
		uint32_t node = outside_kernel(profile, tally->node);
		if (node != PROFILE_ROOT)
			samples[profile_node_frame(profile, node)->function] += tally->samples;
	}
	for (guint i = 0; i < profile->functions->len; i++) {
		const struct function *function = profile_function(profile, i);
		if (function->unnamed && samples[i] >= SURELY_SEEN_SAMPLES &&
		    !g_hash_table_contains(known, function->name))
			g_hash_table_add(modules, (void *)function->module);
	}
}

static const char *pooled_name(const char *module)
{
	g_autofree char *name = g_strconcat("unnamed code", *module ? " in " : "", module, NULL);
	return text_intern(name);
}

static void name_functions(struct attribution *attribution)
{
	g_autoptr(GHashTable) shifted = g_hash_table_new(NULL, NULL);
	find_shifted_modules(attribution->profiles[BASE], attribution->profiles[HEAD], shifted);
	find_shifted_modules(attribution->profiles[HEAD], attribution->profiles[BASE], shifted);

	for (int side = 0; side < SIDES; side++) {
		const struct profile *profile = attribution->profiles[side];
		attribution->names[side] = g_new(const char *, profile->functions->len);
		for (guint i = 0; i < profile->functions->len; i++) {
			const struct function *function = profile_function(profile, i);
			bool pooled = function->unnamed &&
				      g_hash_table_contains(shifted, function->module);
			attribution->names[side][i] =
				pooled ? pooled_name(function->module) : function->name;
		}
	}
}

static void add_side(struct attribution *attribution, enum side side)
{
	const struct profile *profile = attribution->profiles[side];
	double squares = 0;
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = tally_at(profile, i);
		uint32_t node = outside_kernel(profile, tally->node);
		double share = (double)tally->weight / (double)profile->weight;
		squares += share * share / (double)MAX(tally->samples, 1);
		if (node != PROFILE_ROOT)
			attribution->all[attribution->count++] = (struct attributed_stack){
				side, node, attribution_name(attribution, side, node), share
			};
	}
	attribution->samples[side] = 1 / squares; // Kish, Survey Sampling, 1965
}

struct attribution *attribution_new(struct profile *const profiles[SIDES])
{
	struct attribution *attribution = g_new0(struct attribution, 1);
	attribution->profiles[BASE] = profiles[BASE];
	attribution->profiles[HEAD] = profiles[HEAD];
	attribution->all = g_new(struct attributed_stack,
				 profiles[BASE]->tallies->len + profiles[HEAD]->tallies->len);
	name_functions(attribution);
	add_side(attribution, BASE);
	add_side(attribution, HEAD);
	return attribution;
}

void attribution_free(struct attribution *attribution)
{
	g_free(attribution->names[BASE]);
	g_free(attribution->names[HEAD]);
	g_free(attribution->all);
	g_free(attribution);
}

const char *attribution_name(const struct attribution *attribution, enum side side, uint32_t node)
{
	if (node == PROFILE_ROOT)
		return NULL;
	return attribution
		->names[side][profile_node_frame(attribution->profiles[side], node)->function];
}
