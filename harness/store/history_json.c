#include "store/history_json.h"

#include "store/json.h"
#include "store/result.h"

static json_t *entry_to_json(const struct history_entry *entry)
{
	return json_pack("{so so so}", "file", json_text(entry->file), "commit",
			 json_text(entry->commit), "date", json_text(entry->date));
}

static json_t *step_to_json(const struct history *history, const struct step *step)
{
	json_t *object = entry_to_json(history_entry(history, step->to));
	json_object_set_new(object, "previous", entry_to_json(history_entry(history, step->from)));
	json_object_set_new(object, "before", json_figure(step->before));
	json_object_set_new(object, "after", json_figure(step->after));
	json_object_set_new(object, "change", json_figure(step->change));
	json_object_set_new(object, "reason", json_text(step->reason));
	return object;
}

static json_t *series_to_json(const struct history *history, const struct series *series)
{
	json_t *values = json_array(), *steps = json_array();
	for (guint i = 0; i < history->entries->len; i++)
		json_array_append_new(values, json_figure(series->figures[i]));
	for (guint i = 0; i < series->steps->len; i++)
		json_array_append_new(steps, step_to_json(history, &g_array_index(series->steps,
										  struct step, i)));
	return json_pack(
		"{so so so so so}", "operation", json_text(series->operation), "scenario",
		json_text(series->scenario), "values", values, "steps", steps, "unconfirmed",
		series->unconfirmed.to ? step_to_json(history, &series->unconfirmed) : json_null());
}

json_t *history_to_json(const struct history *history)
{
	json_t *results = json_array(), *skipped = json_array(), *cases = json_array();
	for (guint i = 0; i < history->entries->len; i++)
		json_array_append_new(results, entry_to_json(history_entry(history, i)));
	for (guint i = 0; i < history->skipped->len; i++) {
		const struct history_skip *skip =
			&g_array_index(history->skipped, struct history_skip, i);
		json_array_append_new(skipped, json_pack("{so ss}", "file", json_text(skip->file),
							 "reason", skip->reason));
	}
	for (guint i = 0; i < history->series->len; i++)
		json_array_append_new(cases, series_to_json(history, history_series(history, i)));
	return json_pack("{si ss so ss so so so}", "format", RESULT_FORMAT, "metric",
			 metric_names[history->metric], "threshold",
			 json_figure(history->threshold), "order",
			 history_order_names[history->order], "results", results, "skipped",
			 skipped, "cases", cases);
}
