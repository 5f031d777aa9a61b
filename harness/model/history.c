#include "model/history.h"

#include "base/text.h"

const char *const history_order_names[HISTORY_ORDER_COUNT] = {
	[HISTORY_BY_GIT] = "git",
	[HISTORY_BY_DATE] = "date",
	[HISTORY_BY_NAME] = "name",
};

static void clear_series(void *element)
{
	struct series *series = element;
	g_free(series->figures);
	g_array_unref(series->steps);
}

struct history *history_new(const char *folder, enum metric metric, double threshold)
{
	struct history *history = g_new(struct history, 1);
	*history = (struct history){
		.folder = text_intern(folder),
		.metric = metric,
		.threshold = threshold,
		.entries = g_array_new(FALSE, FALSE, sizeof(struct history_entry)),
		.series = g_array_new(FALSE, FALSE, sizeof(struct series)),
		.skipped = g_array_new(FALSE, FALSE, sizeof(struct history_skip)),
	};
	g_array_set_clear_func(history->series, clear_series);
	return history;
}

void history_free(struct history *history)
{
	if (!history)
		return;
	g_array_unref(history->entries);
	g_array_unref(history->series);
	g_array_unref(history->skipped);
	g_free(history);
}

void history_add_series(struct history *history, const char *operation, const char *scenario)
{
	struct series series = {
		.operation = text_intern(operation),
		.scenario = text_intern(scenario),
		.figures = g_new(double, history->entries->len),
		.steps = g_array_new(FALSE, FALSE, sizeof(struct step)),
	};
	for (guint i = 0; i < history->entries->len; i++)
		series.figures[i] = NAN;
	g_array_append_val(history->series, series);
}
