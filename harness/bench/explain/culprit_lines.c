#include "bench/explain/culprit_lines.h"

#include "base/file.h"
#include "base/text.h"
#include "bench/explain/source_diff.h"
#include "bench/explain/source_listing.h"
#include "model/interpreted.h"
#include "model/sites.h"
#include "stats/culprits.h"

#include <string.h>

// How far above a project's folder its sources may lie, as in ../../src.
#define MOST_FOLDERS_UP 3

struct selection {
	enum metric metric;
	int32_t loop_thread;
};

// The other threads wait longer whenever the loop is slower. Time behind other programs is not in
// the verdict.
static bool is_selected(const struct profile *profile, struct tally *tally, void *context)
{
	const struct selection *selection = context;
	if (selection->metric == METRIC_ALLOCATIONS)
		tally->weight = tally->calls;
	return (!selection->loop_thread ||
		profile_thread(profile, tally->thread)->tid == selection->loop_thread) &&
	       (tally->node == PROFILE_ROOT ||
		strcmp(profile_node_function(profile, tally->node)->name, FRAME_PREEMPTED) != 0);
}

struct profile *culprit_lines_view(const struct profile *profile, const struct sampling *sampling,
				   enum metric metric)
{
	// Or the interpreter's loop would be named for every change.
	SCOPED(profile) struct profile *interpreted = interpreted_profile(profile);
	return profile_select(interpreted ?: profile, is_selected,
			      &(struct selection){ metric, sampling->loop_thread });
}

// Interned, and from the root if the file is in or near it; else as it is.
static const char *from_root(const char *file, const char *root)
{
	g_autofree char *real = realpath(root, NULL);
	if (!g_path_is_absolute(file))
		return file;
	const char *inside = path_below(file, root);
	g_autoptr(GString) up = g_string_new(NULL);
	for (int level = 0; real && !inside && level <= MOST_FOLDERS_UP && *real; level++) {
		inside = path_below(file, real);
		*strrchr(real, '/') = '\0';
		g_string_append(up, inside ? "" : "../");
	}
	return inside ? text_intern(g_string_append(up, inside)->str) : file;
}

struct line_gain {
	const char *file;
	uint32_t line; // in HEAD
	double gain;
};

struct finder {
	const char *const *roots;
	GHashTable *diffs; // by file
	GArray *listing;
};

static const struct source_diff *diff_of(struct finder *finder, const char *file)
{
	if (!g_hash_table_contains(finder->diffs, file)) {
		g_autofree char *base = g_canonicalize_filename(file, finder->roots[BASE]);
		g_autofree char *head = g_canonicalize_filename(file, finder->roots[HEAD]);
		g_hash_table_insert(finder->diffs, (void *)file,
				    source_diff_new((const char *[]){ base, head }));
	}
	return g_hash_table_lookup(finder->diffs, file);
}

static void add_gain(GArray *gains, struct line_gain gain)
{
	for (guint i = 0; i < gains->len; i++) {
		struct line_gain *known = &g_array_index(gains, struct line_gain, i);
		if (known->file == gain.file && known->line == gain.line) {
			known->gain += gain.gain;
			return;
		}
	}
	g_array_append_val(gains, gain);
}

static GArray *gains_of(struct finder *finder, const GArray *costs, const char *function)
{
	GArray *gains = g_array_new(FALSE, FALSE, sizeof(struct line_gain));
	for (guint i = 0; i < costs->len; i++) {
		const struct line_cost *cost = &g_array_index(costs, struct line_cost, i);
		if (cost->function != function || !cost->file)
			continue;
		const char *file = from_root(cost->file, finder->roots[cost->side]);
		const struct source_diff *diff = diff_of(finder, file);
		if (!diff)
			continue;
		bool follows = cost->side == BASE && cost->line;
		add_gain(gains,
			 (struct line_gain){
				 file, follows ? source_diff_follow(diff, cost->line) : cost->line,
				 cost->side == HEAD ? cost->cost : -cost->cost });
	}
	return gains;
}

static void list_file(struct finder *finder, const GArray *costs, const struct culprit *culprit)
{
	g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(struct line_cost));
	for (guint i = 0; i < costs->len; i++) {
		struct line_cost cost = g_array_index(costs, struct line_cost, i);
		if (cost.function != culprit->function || !cost.file)
			continue;
		cost.file = from_root(cost.file, finder->roots[cost.side]);
		if (cost.file == culprit->file)
			g_array_append_val(own, cost);
	}
	source_listing_add(finder->listing, diff_of(finder, culprit->file), own);
}

static void locate(struct finder *finder, const GArray *costs, struct culprit *culprit,
		   double direction)
{
	g_autoptr(GArray) gains = gains_of(finder, costs, culprit->function);
	const struct line_gain *all = (const struct line_gain *)gains->data, *best = NULL;
	for (const struct line_gain *at = all; at < all + gains->len; at++)
		if (!best || direction * at->gain > direction * best->gain)
			best = at;
	if (!best || direction * best->gain <= 0)
		return;
	culprit->file = best->file;
	culprit->line = (int)best->line;
	list_file(finder, costs, culprit);
	uint32_t first = G_MAXUINT32, last = 0;
	for (const struct line_gain *at = all; at < all + gains->len; at++) {
		first = at->file == best->file && at->line ? MIN(first, at->line) : first;
		last = at->file == best->file ? MAX(last, at->line) : last;
	}
	const struct source_diff *diff = diff_of(finder, best->file);
	// Two operations of one tree have no change between them.
	if (!strcmp(finder->roots[BASE], finder->roots[HEAD]) ||
	    (!last && !source_diff_is_empty(diff)))
		return;
	culprit->in_diff = last && source_diff_touches(diff, culprit->function, first, last)
				   ? KNOWN_YES
				   : KNOWN_NO;
}

void culprit_lines_rank(struct case_change *change, enum metric metric,
			const char *const roots[SIDES])
{
	guint known = change->culprits->len;
	g_autoptr(GArray) costs = g_array_new(FALSE, FALSE, sizeof(struct line_cost));
	culprits_rank(change, metric, costs);
	g_autoptr(GHashTable) diffs =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_diff_free);
	struct finder finder = { roots, diffs, change->listing };
	for (guint i = known; roots && i < change->culprits->len; i++)
		locate(&finder, costs, &g_array_index(change->culprits, struct culprit, i),
		       change->change.value > 0 ? 1 : -1);
}
