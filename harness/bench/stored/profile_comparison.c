#include "bench/stored/profile_comparison.h"

#include "base/quantity.h"
#include "base/text.h"
#include "bench/explain/culprit_lines.h"
#include "report/text/width.h"
#include "stats/attribution.h"

#define MOST_LISTED 5
#define NAME_COLUMNS 60
#define LEAST_MOVE 0.001

struct shares {
	const char *name;
	double of[SIDES];
};

static double move_of(const struct shares *shares)
{
	return fabs(shares->of[HEAD] - shares->of[BASE]);
}

static int largest_move_first(const void *left, const void *right)
{
	return (move_of(left) < move_of(right)) - (move_of(left) > move_of(right));
}

static void list_moves(struct case_change *change)
{
	SCOPED(attribution) struct attribution *attribution = attribution_new(change->profiles);
	g_autoptr(GHashTable) by_name = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	FOR_EACH_STACK(stack, attribution->stacks) {
		if (!g_hash_table_contains(by_name, stack->name))
			g_hash_table_insert(by_name, (void *)stack->name,
					    g_memdup2(&(struct shares){ .name = stack->name },
						      sizeof(struct shares)));
		((struct shares *)g_hash_table_lookup(by_name, stack->name))->of[stack->side] +=
			stack->share;
	}
	g_autoptr(GList) ranked = g_list_sort(g_hash_table_get_values(by_name), largest_move_first);
	int listed = 0;
	for (const GList *at = ranked;
	     at && move_of(at->data) >= LEAST_MOVE && listed++ < MOST_LISTED; at = at->next) {
		const struct shares *shares = at->data;
		g_autofree char *name = width_fit_name(shares->name ?: "[no stack]", NAME_COLUMNS);
		case_change_explain(change, "From %s to %s in %s.",
				    quantity_percent(shares->of[BASE]).text,
				    quantity_percent(shares->of[HEAD]).text, name);
	}
}

struct error *profile_comparison_run(const struct comparison_side sides[SIDES],
				     struct comparison *comparison)
{
	const struct loaded_profile *base = sides[BASE].loaded, *head = sides[HEAD].loaded;
	if (!base || !head)
		return error_hint(error_new(FAULT_INPUT,
					    "%s is a profile of no case, and the other side is not",
					    sides[base ? BASE : HEAD].label),
				  "give two such profiles");
	if (base->profile->kind != head->profile->kind)
		return error_hint(error_new(FAULT_INPUT, "base is a profile of %s, and head of %s",
					    profile_kind_names[base->profile->kind],
					    profile_kind_names[head->profile->kind]),
				  "give two profiles of one kind");
	struct case_change *change = case_change_new("profile", "shares");
	g_ptr_array_add(comparison->cases, change);
	comparison->is_gate = false;
	change->method = text_intern(METHOD_SHARES);
	for (enum side side = BASE; side < SIDES; side++) {
		const struct loaded_profile *loaded = sides[side].loaded;
		comparison->sides[side].label = sides[side].label;
		comparison->sides[side].host = loaded->result->host;
		change->sides[side] = measurement_copy(loaded->measurement);
		change->sides[side]->operation = change->operation;
		change->sides[side]->scenario = change->scenario;
		change->profiles[side] = culprit_lines_view(
			loaded->profile, &loaded->measurement->sampling, METRIC_TIME);
	}
	case_change_explain(change, "Profiles have no time per iteration, so only their shares are "
				    "compared; --html draws them.");
	if (change->profiles[BASE]->weight && change->profiles[HEAD]->weight)
		list_moves(change);
	return NULL;
}
