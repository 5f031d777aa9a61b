#include "report/comparison/case_order.h"

struct ranked {
	struct case_change *change;
	int code, urgency;
	double size;
};

bool case_order_is_unchanged(const struct comparison *comparison, const struct case_change *change)
{
	struct case_change view;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (comparison_view(comparison, change, metric, &view) &&
		    view.verdict != VERDICT_SAME)
			return false;
	return !comparison_case_code(comparison, change) && !comparison_excuses(comparison, change);
}

static struct ranked rank(const struct comparison *comparison, struct case_change *change)
{
	static const int urgencies[VERDICT_COUNT] = {
		[VERDICT_CHANGED_RESULT] = 9, [VERDICT_SLOWER] = 8,  [VERDICT_FAILED] = 7,
		[VERDICT_INCONCLUSIVE] = 6,   [VERDICT_FASTER] = 5,  [VERDICT_SAME] = 4,
		[VERDICT_REMOVED] = 3,	      [VERDICT_SKIPPED] = 2, [VERDICT_ADDED] = 1,
	};
	if (case_order_is_unchanged(comparison, change))
		return (struct ranked){ .change = change };
	struct case_change view;
	comparison_worst_view(comparison, change, &view);
	double size = view.verdict == VERDICT_FASTER ? -view.change.value : view.change.value;
	return (struct ranked){ change, comparison_case_code(comparison, change),
				urgencies[view.verdict], isnan(size) ? -INFINITY : size };
}

static int worst_first(const void *left, const void *right)
{
	const struct ranked *one = left, *other = right;
	if (one->code != other->code)
		return other->code - one->code;
	if (one->urgency != other->urgency)
		return other->urgency - one->urgency;
	return (other->size > one->size) - (other->size < one->size);
}

GPtrArray *case_order_worst_first(const struct comparison *comparison)
{
	g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(struct ranked));
	for (guint i = 0; i < comparison->cases->len; i++) {
		struct ranked ranked = rank(comparison, comparison->cases->pdata[i]);
		g_array_append_val(ranks, ranked);
	}
	g_array_sort(ranks, worst_first);
	GPtrArray *cases = g_ptr_array_sized_new(ranks->len);
	for (guint i = 0; i < ranks->len; i++)
		g_ptr_array_add(cases, g_array_index(ranks, struct ranked, i).change);
	return cases;
}
