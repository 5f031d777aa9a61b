#include "report/text/stat_text.h"

#include "base/quantity.h"
#include "report/text/grade.h"
#include "report/text/table.h"
#include "report/text/width.h"

#include <math.h>
#include <string.h>

#define MOST_HANDOVER_IN_RATIO 0.05
#define NOTABLE_HANDOVER 0.01

static const struct ratio {
	const char *part, *whole, *label;
	bool is_share;
} ratios[] = {
	{ "cycles", "instructions", "cycles per instruction", false },
	{ "branch-misses", "branches", "branches missed", true },
	{ "cache-misses", "cache-references", "cache references missed", true },
};

// The counter, if it has a total.
static const struct counter *counted(const struct measurement *measurement, const char *name)
{
	const struct counter *counter = measurement_counter(measurement, name);
	return counter && !isnan(counter->total) ? counter : NULL;
}

// False unless both parts were counted, and over the same code.
static bool ratio_text(const struct measurement *measurement, const struct ratio *ratio,
		       struct quantity_text *text)
{
	const struct counter *part = counted(measurement, ratio->part);
	const struct counter *whole = counted(measurement, ratio->whole);
	if (!part || !whole || whole->total <= 0 || part->user_only != whole->user_only)
		return false;
	double value = part->total / whole->total;
	*text = ratio->is_share ? quantity_percent(value) : quantity_number(value);
	return true;
}

static struct quantity_text two_decimals(double value)
{
	struct quantity_text out;
	g_snprintf(out.text, sizeof out.text, "%.2f", value);
	return out;
}

static double cpus_used(const struct measurement *measurement)
{
	// The hand-over is in the CPU time, but not in the elapsed time.
	if (measurement->handover_ns >
	    MOST_HANDOVER_IN_RATIO * measurement->ns_per_op * measurement->iterations)
		return NAN;
	return measurement_per_op(measurement, "task-clock") / measurement->ns_per_op;
}

static void add_figure(struct table *table, const char *label, double value,
		       struct quantity_text (*format)(double))
{
	if (!isfinite(value))
		return;
	table_cell(table, "%s", label);
	table_cell(table, "%s", format(value).text);
}

static void write_figures(GString *out, const struct measurement *measurement)
{
	SCOPED(table) struct table *table = table_new();
	table_column(table, "", TABLE_LEFT);
	table_column(table, "", TABLE_RIGHT);
	add_figure(table, "iterations", measurement->iterations, quantity_count);
	add_figure(table, "elapsed time", measurement->ns_per_op * measurement->iterations,
		   quantity_duration);
	add_figure(table, "ns per iteration", measurement->ns_per_op, quantity_number);
	if (measurement->untimed_ns_per_op > 0)
		add_figure(table, "untimed (not counted)",
			   measurement->untimed_ns_per_op * measurement->iterations,
			   quantity_duration);
	add_figure(table, "warm-up (not counted)", measurement->warm_up_ns, quantity_duration);
	add_figure(table, "bytes allocated per iteration", measurement->bytes_per_op,
		   quantity_number);
	add_figure(table, "collections per iteration", measurement->collections_per_op,
		   quantity_number);
	add_figure(table, "CPUs used", cpus_used(measurement), two_decimals);
	for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++) {
		struct quantity_text text;
		if (ratio_text(measurement, &ratios[i], &text)) {
			table_cell(table, "%s", ratios[i].label);
			table_cell(table, "%s", text.text);
		}
	}
	table_write(out, table, "  ");
}

static void add_counter(struct table *table, const struct counter *counter, double iterations)
{
	g_autoptr(GString) note = g_string_new(NULL);
	table_cell(table, "%s", counter->name);
	if (isnan(counter->total)) {
		table_cell(table, "%s", counter->absence ? counter->absence : "not counted");
		table_cell(table, "%s", "");
	} else {
		bool is_time = g_str_has_suffix(counter->name, "-clock");
		double each = counter->total / iterations;
		table_cell(table, "%s",
			   (is_time ? quantity_duration : quantity_count)(counter->total).text);
		table_cell(table, "%s", (is_time ? quantity_duration : quantity_number)(each).text);
		if (counter->running < 1)
			g_string_printf(note, "scaled: counted %s of the time",
					quantity_percent(MIN(counter->running, 0.999)).text);
		if (counter->user_only)
			g_string_append_printf(note, "%suser space only", note->len ? "; " : "");
	}
	table_cell(table, "%s", note->str);
}

static void write_counters(GString *out, const struct measurement *measurement)
{
	SCOPED(table) struct table *table = table_new();
	table_column(table, "counter", TABLE_LEFT);
	table_column(table, "total", TABLE_RIGHT);
	table_column(table, "per iteration", TABLE_RIGHT);
	table_column(table, "", TABLE_LEFT);
	for (guint i = 0; i < measurement->counters->len; i++)
		add_counter(table, &g_array_index(measurement->counters, struct counter, i),
			    measurement->iterations);
	g_string_append_c(out, '\n');
	table_write(out, table, "  ");
}

static void write_notes(GString *out, const struct measurement *measurement)
{
	if (grade_loop_looks_empty(measurement))
		g_string_append(out, "\nWarning: " GRADE_EMPTY_LOOP ".\n");
	if (measurement_is_swamped_by_pauses(measurement))
		g_string_append(out, "\nWarning: " SWAMPED_BY_PAUSES ".\n");
	if (measurement->compiled_in_loop)
		g_string_append(out, "\nWarning: " GRADE_COMPILED_IN_LOOP ".\n");
	if (measurement->is_command)
		g_string_append(out, "\nThe command's start-up is included in every figure.\n");
	const struct counter *clock = counted(measurement, "task-clock");
	if (clock && measurement->handover_ns > NOTABLE_HANDOVER * clock->total) {
		g_autofree char *note = g_strdup_printf(
			"The counters include about %s of CPU time, and one context switch, spent "
			"handing over the batch. More iterations make that matter less.",
			quantity_duration(measurement->handover_ns).text);
		g_string_append_c(out, '\n');
		width_wrap(out, "", note);
	}
}

void stat_text_write(GString *out, const struct measurement *measurement)
{
	g_string_append(out, "Counters");
	if (measurement->operation)
		g_string_append_printf(out, " for %s/%s", measurement->operation,
				       measurement->scenario);
	if (measurement->alias)
		g_string_append_printf(out, " (run as %s)", measurement->alias);
	g_string_append(out, ", over all threads and child processes\n\n");
	write_figures(out, measurement);
	if (measurement->counters->len)
		write_counters(out, measurement);
	write_notes(out, measurement);
}

static void add_brief(GString *line, const char *figure, const char *label)
{
	g_string_append_printf(line, "%s%s %s", line->len ? ", " : "", figure, label);
}

char *stat_text_brief(const struct measurement *measurement)
{
	static const struct {
		const char *name, *one, *many;
	} totals[] = { { "context-switches", "context switch", "context switches" },
		       { "page-faults", "page fault", "page faults" } };
	GString *line = g_string_new(NULL);
	if (isfinite(cpus_used(measurement)))
		add_brief(line, two_decimals(cpus_used(measurement)).text, "CPUs used");
	struct quantity_text text;
	for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++)
		if (ratio_text(measurement, &ratios[i], &text))
			add_brief(line, text.text, ratios[i].label);
	bool any_total = false;
	for (size_t i = 0; i < G_N_ELEMENTS(totals); i++) {
		const struct counter *counter = counted(measurement, totals[i].name);
		if (!counter)
			continue;
		struct quantity_text total = quantity_count(counter->total);
		add_brief(line, total.text,
			  g_str_equal(total.text, "1") ? totals[i].one : totals[i].many);
		if (counter->user_only)
			g_string_append(line, " (user space)");
		any_total = true;
	}
	if (any_total)
		g_string_append(line, " in all");
	return g_string_free(line, FALSE);
}
