#include "report/comparison/case_order.h"
#include "report/html/html.h"
#include "report/html/html_page.h"
#include "report/text/change_text.h"
#include "stats/attribution.h"
#include "store/comparison_json.h"
#include "store/json.h"
#include "store/profile_json.h"

#include <string.h>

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

static const char *unit_of(enum metric metric)
{
	return metric == METRIC_BYTES || metric == METRIC_ALLOCATIONS ? metric_names[metric] : "ns";
}

static json_t *outcome_to_json(const struct case_change *view, enum metric metric)
{
	struct interval_text text = change_text_interval(metric, view);
	bool has_width = view->change.low < view->change.high;
	return json_pack("{ss ss ss ss so so so so so sb so ss ss}", "metric", metric_names[metric],
			 "title", metric_titles[metric], "verdict", verdict_names[view->verdict],
			 "word", case_change_word(view, metric), "base",
			 json_figure(metric_of(metric, view->sides[BASE])), "head",
			 json_figure(metric_of(metric, view->sides[HEAD])), "change",
			 json_figure(view->change.value), "low", json_figure(view->change.low),
			 "high", json_figure(view->change.high), "from_zero",
			 isinf(view->change.value) != 0, "threshold",
			 json_figure(case_change_threshold(view, metric)), "change_text",
			 text.value.text, "bounds_text", has_width ? text.bounds.text : "");
}

static json_t *outcomes_to_json(const struct comparison *comparison,
				const struct case_change *change)
{
	struct case_change view;
	enum metric worst = comparison_worst_view(comparison, change, &view);
	json_t *list = json_pack("[o]", outcome_to_json(&view, worst));
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (metric != worst && comparison_view(comparison, change, metric, &view))
			json_array_append_new(list, outcome_to_json(&view, metric));
	return list;
}

// The size and the culprits of a change, or else the first thing to know about the case.
static json_t *summary_to_json(const struct comparison *comparison,
			       const struct case_change *change)
{
	struct case_change view;
	comparison_worst_view(comparison, change, &view);
	g_autoptr(GString) text = g_string_new(NULL);
	if (view.verdict == VERDICT_SLOWER || view.verdict == VERDICT_FASTER)
		change_text_sentences(text, comparison, change);
	if (!text->len) {
		change_text_remarks(text, comparison, change);
		g_string_truncate(text, strcspn(text->str, "\n"));
	}
	return json_text(g_strchomp(text->str));
}

// What the page needs to follow a change to its lines.
static json_t *causes_to_json(const struct case_change *change, enum metric metric)
{
	json_t *culprits = comparison_culprits_to_json(change);
	for (guint i = 0; i < change->culprits->len; i++) {
		const struct culprit *culprit = &g_array_index(change->culprits, struct culprit, i);
		json_object_update_new(json_array_get(culprits, i),
				       json_pack("{so ss}", "gain", json_figure(culprit->gain),
						 "unit", unit_of(culprit->metric)));
	}
	return json_pack("{so so so ss s[oo]}", "culprits", culprits, "stacks",
			 stacks_to_json(change), "listing", comparison_listing_to_json(change),
			 "unit", unit_of(metric), "sampled",
			 json_figure(case_change_sampled_per_op(change, metric, BASE)),
			 json_figure(case_change_sampled_per_op(change, metric, HEAD)));
}

static json_t *case_to_json(const struct comparison *comparison, const struct case_change *change)
{
	g_autoptr(GString) note = g_string_new(NULL);
	change_text_note(note, comparison, change);
	g_autofree char *verdict = change_text_verdict(comparison, change);
	json_t *object =
		json_pack("{so so so ss so so so so si sb sb sb ss}", "operation",
			  json_text(change->operation), "scenario", json_text(change->scenario),
			  "outcomes", outcomes_to_json(comparison, change), "verdict_text", verdict,
			  "summary", summary_to_json(comparison, change), "note",
			  json_text(note->str), "method", json_text(change->method), "method_text",
			  json_text(change_text_method(change->method)), "exit_code",
			  comparison_case_code(comparison, change), "accepted",
			  comparison_excuses(comparison, change), "benchmark_changed",
			  change->benchmark_changed, "layout_only", change->is_layout_only,
			  "horizon_text", change_text_horizon(comparison->metric, change).text);
	json_object_update_new(object, causes_to_json(change, comparison->metric));
	return object;
}

// Without the first metric's table and the notes, which the cases have themselves.
static json_t *sheet_to_json(const struct sheet *sheet)
{
	json_t *object = html_page_sheet(sheet);
	json_array_clear(json_object_get(object, "notes"));
	if (sheet->grids->len &&
	    !strcmp(((const struct sheet_grid *)sheet->grids->pdata[0])->heading, "case"))
		json_array_remove(json_object_get(object, "grids"), 0);
	return object;
}

void html_write_comparison(GString *out, const struct comparison *comparison,
			   const struct sheet *sheet)
{
	json_t *cases = json_array(), *warnings = json_array();
	g_autoptr(GPtrArray) ordered = case_order_worst_first(comparison);
	for (guint i = 0; i < ordered->len; i++)
		json_array_append_new(cases, case_to_json(comparison, ordered->pdata[i]));
	if (!comparison->is_complete)
		json_array_append_new(warnings, json_string(CUT_SHORT));
	if (comparison_is_of_new_cases(comparison))
		json_array_append_new(warnings, json_string(NOTHING_COMPARED));
	SCOPED(error) struct error *gate = comparison_gate(comparison);
	html_page_write(out, "comparison", sheet->title->str,
			json_pack("{so ss sb sb so so so s[oo]}", "cases", cases, "metric",
				  metric_names[comparison->metric], "is_gate", comparison->is_gate,
				  "is_complete", comparison->is_complete, "warnings", warnings,
				  "sheet", sheet_to_json(sheet), "stopped",
				  json_text(gate ? gate->message : NULL), "hosts",
				  html_page_host(&comparison->sides[BASE].host),
				  html_page_host(&comparison->sides[HEAD].host)));
}
