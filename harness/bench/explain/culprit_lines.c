#include "bench/explain/culprit_lines.h"

#include "bench/explain/source_edits.h"
#include "bench/explain/source_listing.h"
#include "bench/explain/tail_calls.h"
#include "model/interpreted.h"
#include "model/sites.h"
#include "runtime/runtime.h"
#include "stats/culprits.h"

#include <string.h>

// An edited line with this much of what the heaviest line gained is a cause by itself.
#define NOTABLE_PART 0.2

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

struct line_gain {
	const char *file;
	uint32_t line;				// in HEAD
	double gain;				// in the direction of the change
	const struct source_function *function; // if the change bears on it
};

static void add_gain(GArray *gains, struct line_gain gain)
{
	for (guint i = 0; i < gains->len; i++) {
		struct line_gain *known = &g_array_index(gains, struct line_gain, i);
		if (known->file == gain.file && known->line == gain.line) {
			known->gain += gain.gain;
			// BASE may know a closure by another number.
			known->function = known->function ?: gain.function;
			return;
		}
	}
	g_array_append_val(gains, gain);
}

static int most_first(const void *left, const void *right)
{
	const struct line_gain *a = left, *b = right;
	return (a->gain < b->gain) - (a->gain > b->gain);
}

static GArray *gains_of(struct source_edits *edits, const GArray *costs,
			const struct culprit *culprit)
{
	GArray *gains = g_array_new(FALSE, FALSE, sizeof(struct line_gain));
	for (guint i = 0; i < costs->len; i++) {
		const struct line_cost *cost = &g_array_index(costs, struct line_cost, i);
		if (cost->function != culprit->function || !cost->file)
			continue;
		const char *file = source_edits_file(edits, cost->side, cost->file);
		const struct source_diff *diff = source_edits_diff(edits, file);
		if (!diff || !source_diff_text(diff, HEAD, 1))
			continue;
		const struct source_function *function =
			source_edits_function(edits, file, cost->own_name);
		uint32_t line = cost->side == BASE && cost->line
					? source_diff_follow(diff, cost->line)
					: cost->line;
		if (!line && function && cost->callee)
			line = source_function_call_of(function, cost->callee);
		bool adds = (cost->side == HEAD) == (culprit->gain > 0);
		add_gain(gains, (struct line_gain){ file, line, adds ? cost->cost : -cost->cost,
						    function });
	}
	g_array_sort(gains, most_first);
	return gains;
}

static void list_file(struct source_edits *edits, const GArray *costs,
		      const struct culprit *culprit, GArray *listing)
{
	g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(struct line_cost));
	for (guint i = 0; i < costs->len; i++) {
		struct line_cost cost = g_array_index(costs, struct line_cost, i);
		if (cost.function != culprit->function || !cost.file)
			continue;
		cost.file = source_edits_file(edits, cost.side, cost.file);
		if (cost.file == culprit->file)
			g_array_append_val(own, cost);
	}
	source_listing_add(listing, source_edits_diff(edits, culprit->file), own,
			   (uint32_t)culprit->line);
}

// The edited line that gained most; or else the edit behind the line that did, such as its loop.
static uint32_t edited_line(const GArray *gains)
{
	const struct line_gain *best = &g_array_index(gains, struct line_gain, 0);
	for (const struct line_gain *at = best;
	     at < best + gains->len && at->gain >= NOTABLE_PART * best->gain; at++)
		if (at->function == best->function &&
		    source_function_edit_for(best->function, at->line) == at->line && at->line)
			return at->line;
	return source_function_edit_for(best->function, best->line);
}

static void locate(struct source_edits *edits, const GArray *costs, struct culprit *culprit,
		   GArray *listing)
{
	g_autoptr(GArray) gains = gains_of(edits, costs, culprit);
	const struct line_gain *best = (const struct line_gain *)gains->data;
	if (!gains->len || best->gain <= 0)
		return;
	const struct source_function *function = best->function;
	bool is_edited = function && function->is_edited;
	culprit->file = best->file;
	culprit->line = (int)(is_edited ? edited_line(gains) : best->line);
	if (source_edits_has_two_trees(edits))
		culprit->in_diff = is_edited ? KNOWN_YES : KNOWN_NO;
	if (function && !is_edited) {
		culprit->definition_file = function->uses->file;
		culprit->definition_line = (int)function->uses->line;
	}
	list_file(edits, costs, culprit, listing);
}

static bool allocates(const struct function *function)
{
	return runtime_heap_work(function) == HEAP_WORK_ALLOCATING;
}

static bool collects(const struct function *function)
{
	return runtime_heap_work(function) == HEAP_WORK_COLLECTING;
}

void culprit_lines_rank(struct case_change *change, enum metric metric,
			const char *const roots[SIDES])
{
	guint known = change->culprits->len;
	g_autoptr(GArray) costs = g_array_new(FALSE, FALSE, sizeof(struct line_cost));
	SCOPED(source_edits) struct source_edits *edits = roots ? source_edits_new(roots) : NULL;
	for (enum side side = BASE; edits && side < SIDES; side++) {
		struct profile *restored = tail_calls_restore(edits, change->profiles[side], side);
		if (restored) {
			profile_free(change->profiles[side]);
			change->profiles[side] = restored;
		}
	}
	struct code_facts facts =
		edits ? source_edits_facts(edits, change->profiles) : (struct code_facts){ 0 };
	facts.allocates = allocates;
	facts.collects = collects;
	culprits_rank(change, metric, &facts, costs);
	for (guint i = known; edits && i < change->culprits->len; i++)
		locate(edits, costs, &g_array_index(change->culprits, struct culprit, i),
		       change->listing);
}
