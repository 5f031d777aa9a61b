#include "report/text/history_text.h"

#include "base/quantity.h"
#include "base/text.h"
#include "report/text/interval_text.h"
#include "report/text/sparkline.h"
#include "report/text/table.h"

#define SPARKLINE_COLUMNS 40
#define COMMIT_DIGITS 10

static const char *const order_phrases[HISTORY_ORDER_COUNT] = {
	[HISTORY_BY_GIT] = "in the order of git's history",
	[HISTORY_BY_DATE] = "in order of date (git does not know every commit)",
	[HISTORY_BY_NAME] = "in order of name (some lack a known commit, and some a date)",
};

static struct quantity_text figure_text(enum metric metric, double figure)
{
	bool is_count = metric != METRIC_TIME && metric != METRIC_MEMORY && figure == floor(figure);
	return is_count ? quantity_count(figure) : metric_text(metric, figure);
}

static void write_heading(GString *out, const struct history *history)
{
	g_autofree char *folder = text_printable(history->folder);
	guint count = history->entries->len;
	g_string_append_printf(out, "%u result%s in %s, %s\n", count, count == 1 ? "" : "s", folder,
			       order_phrases[history->order]);
	for (guint i = 0; i < history->skipped->len; i++) {
		const struct history_skip *skip =
			&g_array_index(history->skipped, struct history_skip, i);
		g_autofree char *file = text_printable(skip->file);
		g_string_append_printf(out, "Skipped %s: %s\n", file, skip->reason);
	}
}

static void write_series(GString *out, const struct history *history)
{
	g_autofree char *heading = g_strconcat(metric_names[history->metric],
					       history->metric == METRIC_MEMORY ? "" : "/op", NULL);
	SCOPED(table) struct table *table = table_new();
	table_column(table, "case", TABLE_LEFT);
	table_column(table, heading, TABLE_LEFT);
	table_column(table, "first", TABLE_RIGHT);
	table_column(table, "last", TABLE_RIGHT);
	table_column(table, "steps", TABLE_RIGHT);
	for (guint i = 0; i < history->series->len; i++) {
		const struct series *series = history_series(history, i);
		const double *first = series->figures, *last = first + history->entries->len - 1;
		while (isnan(*first))
			first++;
		while (isnan(*last))
			last--;
		g_autofree char *line =
			sparkline_new(series->figures, history->entries->len, SPARKLINE_COLUMNS);
		table_cell(table, "%s/%s", series->operation, series->scenario);
		table_cell(table, "%s", line);
		table_cell(table, "%s", figure_text(history->metric, *first).text);
		table_cell(table, "%s", figure_text(history->metric, *last).text);
		table_cell(table, "%u", series->steps->len);
	}
	table_write(out, table, "");
}

// By its commit, or by its file if the commit does not tell it from the other.
static void add_entry_cell(struct table *table, const struct history_entry *entry,
			   const struct history_entry *other)
{
	if (entry->commit && entry->commit != other->commit)
		table_cell(table, "%.*s", COMMIT_DIGITS, entry->commit);
	else
		table_cell(table, "%s", entry->file);
}

static void add_step_row(struct table *table, const struct history *history,
			 const struct series *series, const struct step *step)
{
	const struct history_entry *from = history_entry(history, step->from);
	const struct history_entry *to = history_entry(history, step->to);
	table_cell(table, "%s/%s", series->operation, series->scenario);
	struct interval change = { step->change, NAN, NAN };
	int decimals = interval_text_decimals(fabs(step->change), 1);
	if (isinf(step->change))
		table_cell(table, "from 0");
	else
		table_cell(table, "%s", interval_text_change(change, decimals).value.text);
	table_cell(table, "%s", figure_text(history->metric, step->before).text);
	table_cell(table, "%s", figure_text(history->metric, step->after).text);
	add_entry_cell(table, to, from);
	add_entry_cell(table, from, to);
	bool is_new = step == &series->unconfirmed;
	table_cell(table, "%s%s%s", is_new ? "not confirmed yet" : "",
		   is_new && step->reason ? "; " : "", step->reason ?: "");
}

static void write_steps(GString *out, const struct history *history)
{
	SCOPED(table) struct table *table = table_new();
	table_column(table, "case", TABLE_LEFT);
	table_column(table, "step", TABLE_RIGHT);
	table_column(table, "before", TABLE_RIGHT);
	table_column(table, "after", TABLE_RIGHT);
	table_column(table, "at", TABLE_LEFT);
	table_column(table, "previous", TABLE_LEFT);
	table_column(table, "", TABLE_LEFT);
	guint count = 0;
	for (guint i = 0; i < history->series->len; i++) {
		const struct series *series = history_series(history, i);
		for (guint j = 0; j < series->steps->len; j++, count++)
			add_step_row(table, history, series,
				     &g_array_index(series->steps, struct step, j));
		if (series->unconfirmed.to)
			add_step_row(table, history, series, &series->unconfirmed);
		count += series->unconfirmed.to > 0;
	}
	if (count)
		table_write(out, table, "");
	else
		g_string_append_printf(
			out,
			"No step of over %s stands out from the noise and lasts two results.\n",
			interval_text_threshold(history->threshold).text);
}

void history_text_write(GString *out, const struct history *history)
{
	write_heading(out, history);
	g_string_append_c(out, '\n');
	write_series(out, history);
	g_string_append_c(out, '\n');
	write_steps(out, history);
}
