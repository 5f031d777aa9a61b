#include "report/html/html.h"
#include "report/html/html_page.h"
#include "report/text/change_text.h"
#include "stats/attribution.h"
#include "store/comparison_json.h"
#include "store/json.h"
#include "store/profile_json.h"

// Under the names that the culprits go by, which mean the same code on both sides.
static json_t *stacks_to_json(const struct case_change *change)
{
	for (enum side side = BASE; side < SIDES; side++)
		if (!change->profiles[side] || !change->profiles[side]->weight)
			return json_null();
	SCOPED(attribution) struct attribution *attribution = attribution_new(change->profiles);
	return json_pack("[oo]",
			 profile_calls_to_json(change->profiles[BASE], attribution->names[BASE]),
			 profile_calls_to_json(change->profiles[HEAD], attribution->names[HEAD]));
}

static json_t *wording(const struct comparison *comparison, const struct case_change *change)
{
	g_autoptr(GString) note = g_string_new(NULL);
	change_text_note(note, comparison, change);
	struct interval_text text = change_text_interval(comparison->metric, change);
	bool has_width = change->change.low < change->change.high;
	g_autofree char *verdict = change_text_verdict(comparison, change);
	return json_pack(
		"{so ss ss ss ss ss so so}", "note", json_text(note->str), "worst_verdict",
		verdict_names[case_change_worst_verdict(change)], "verdict_text", verdict,
		"horizon_text", change_text_horizon(comparison->metric, change).text, "change_text",
		text.value.text, "bounds_text", has_width ? text.bounds.text : "", "base_figure",
		json_figure(metric_of(comparison->metric, change->sides[BASE])), "head_figure",
		json_figure(metric_of(comparison->metric, change->sides[HEAD])));
}

static const char *unit_of(enum metric metric)
{
	return metric == METRIC_BYTES || metric == METRIC_ALLOCATIONS ? metric_names[metric] : "ns";
}

// What the page needs to follow a change to its lines.
static void add_causes(json_t *object, const struct comparison *comparison,
		       const struct case_change *change)
{
	enum metric metric = comparison->metric;
	for (guint i = 0; i < change->culprits->len; i++) {
		const struct culprit *culprit = &g_array_index(change->culprits, struct culprit, i);
		json_object_update_new(json_array_get(json_object_get(object, "culprits"), i),
				       json_pack("{so ss}", "gain", json_figure(culprit->gain),
						 "unit", unit_of(culprit->metric)));
	}
	json_object_update_new(
		object,
		json_pack("{so so ss s[oo]}", "stacks", stacks_to_json(change), "listing",
			  comparison_listing_to_json(change), "unit", unit_of(metric), "sampled",
			  json_figure(case_change_sampled_per_op(change, metric, BASE)),
			  json_figure(case_change_sampled_per_op(change, metric, HEAD))));
}

void html_write_comparison(GString *out, const struct comparison *comparison,
			   const struct sheet *sheet)
{
	json_t *data = comparison_to_json(comparison);
	for (guint i = 0; i < comparison->cases->len; i++) {
		const struct case_change *change = comparison->cases->pdata[i];
		json_t *object = json_array_get(json_object_get(data, "cases"), i);
		json_object_update_new(object, wording(comparison, change));
		add_causes(object, comparison, change);
	}
	SCOPED(error) struct error *gate = comparison_gate(comparison);
	json_object_update_new(data,
			       json_pack("{so so s[oo]}", "sheet", html_page_sheet(sheet),
					 "stopped", json_text(gate ? gate->message : NULL), "hosts",
					 html_page_host(&comparison->sides[BASE].host),
					 html_page_host(&comparison->sides[HEAD].host)));
	html_page_write(out, "comparison", sheet->title->str, data);
}
