#include "model/sites.h"

#include "base/index.h"

#include <string.h>

// Of the loop's thread's time on the CPU. A runtime's housekeeping wakes for far less.
#define LEAST_WORK 0.05

static bool is_in(const struct profile *profile, uint32_t node, const char *module)
{
	return node != PROFILE_ROOT &&
	       !strcmp(profile_node_function(profile, node)->module, module);
}

bool sites_is_label(const struct profile *profile, uint32_t node)
{
	return is_in(profile, node, MODULE_WAIT) || is_in(profile, node, MODULE_TYPE);
}

bool sites_is_off_cpu(const struct profile *profile, uint32_t node)
{
	return is_in(profile, node, MODULE_WAIT) &&
	       strcmp(profile_node_function(profile, node)->name, FRAME_UNSEEN_KERNEL) != 0;
}

double sites_share_of(const struct profile *profile, const char *label)
{
	uint64_t weight = 0;
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = profile_tally(profile, i);
		if (tally->node &&
		    !strcmp(profile_node_function(profile, tally->node)->name, label))
			weight += tally->weight;
	}
	return weight ? (double)weight / (double)profile->weight : 0;
}

uint32_t sites_own_frame(const struct profile *profile, uint32_t node)
{
	uint32_t code = PROFILE_ROOT, sourceless = PROFILE_ROOT;
	for (; node != PROFILE_ROOT; node = profile_node(profile, node)->parent) {
		const struct function *function = profile_node_function(profile, node);
		const char *file = profile_node_frame(profile, node)->file;
		if (sites_is_label(profile, node) || is_in(profile, node, "[kernel]"))
			continue;
		code = code ?: node;
		if (function->is_foreign)
			continue;
		// A managed library has no install folder to know it by, but comes without source.
		if (function->origin == ORIGIN_NATIVE || (file && g_path_is_absolute(file)))
			return node;
		sourceless = sourceless ?: node;
	}
	return sourceless ?: code;
}

static int heaviest_first(const void *left, const void *right)
{
	const struct site *a = left, *b = right;
	return (a->weight < b->weight) - (a->weight > b->weight);
}

static struct site site_of(const struct profile *profile, uint32_t node)
{
	struct site site = { 0 };
	if (sites_is_label(profile, node))
		site.label = profile_node_function(profile, node)->name;
	uint32_t own = sites_own_frame(profile, node);
	if (own == PROFILE_ROOT)
		return site;
	site.function = profile_node_function(profile, own);
	if (site.label || profile->kind == PROFILE_ALLOCATIONS)
		site.frame = profile_node_frame(profile, own);
	return site;
}

GArray *sites_rank(const struct profile *profile)
{
	SCOPED(index) struct index *index = index_new();
	GArray *sites = g_array_new(FALSE, FALSE, sizeof(struct site));
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = profile_tally(profile, i);
		if (!tally->weight && !tally->calls)
			continue;
		struct site site = site_of(profile, tally->node);
		struct index_key key = { (uintptr_t)site.function, (uintptr_t)site.label,
					 site.frame ? site.frame->line : 0 };
		uint32_t number;
		if (index_add(index, key, &number))
			g_array_append_val(sites, site);
		struct site *sum = &g_array_index(sites, struct site, number);
		sum->weight += tally->weight;
		sum->calls += tally->calls;
		sum->unfreed += tally->unfreed;
	}
	g_array_sort(sites, heaviest_first);
	return sites;
}

static bool is_of_chosen_thread(G_GNUC_UNUSED const struct profile *profile, struct tally *tally,
				void *chosen)
{
	return ((bool *)chosen)[tally->thread];
}

struct profile *sites_of_thread(const struct profile *profile, int32_t tid, bool is_wanted)
{
	g_autofree bool *chosen = g_new(bool, profile->threads->len);
	for (guint i = 0; i < profile->threads->len; i++)
		chosen[i] = (profile_thread(profile, i)->tid == tid) == is_wanted;
	return profile_select(profile, is_of_chosen_thread, chosen);
}

struct profile *sites_without_idle(const struct profile *profile, int32_t tid, int *idle)
{
	g_autofree double *work = g_new0(double, profile->threads->len);
	double own_work = 0;
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = profile_tally(profile, i);
		if (sites_is_off_cpu(profile, tally->node))
			continue;
		work[tally->thread] += (double)tally->weight;
		if (profile_thread(profile, tally->thread)->tid == tid)
			own_work += (double)tally->weight;
	}
	g_autofree bool *chosen = g_new(bool, profile->threads->len);
	*idle = 0;
	for (guint i = 0; i < profile->threads->len; i++) {
		chosen[i] =
			profile_thread(profile, i)->tid == tid || work[i] > LEAST_WORK * own_work;
		*idle += !chosen[i];
	}
	return profile_select(profile, is_of_chosen_thread, chosen);
}
