#include "report/export/csv.h"

#include "base/text.h"

#include <string.h>

// Each field ends in a comma, and end_line takes back the last.

static bool starts_formula(const char *text)
{
	while (g_unichar_isspace(g_utf8_get_char(text)))
		text = g_utf8_next_char(text);
	return *text && strchr("=+-@", *text);
}

static void add_text(GString *out, const char *text)
{
	if (text) {
		g_autofree char *printable = text_printable(text);
		g_autoptr(GString) field = g_string_new(printable);
		g_string_replace(field, "\"", "\"\"", 0);
		g_string_append_printf(out, "\"%s%s\"", starts_formula(printable) ? "'" : "",
				       field->str);
	}
	g_string_append_c(out, ',');
}

static void add_number(GString *out, double number)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];
	if (isfinite(number))
		g_string_append(out, g_ascii_formatd(text, sizeof text, "%.12g", number));
	g_string_append_c(out, ',');
}

static void add_interval(GString *out, struct interval interval)
{
	add_number(out, interval.value);
	add_number(out, interval.low);
	add_number(out, interval.high);
}

static void end_line(GString *out)
{
	g_string_append(g_string_truncate(out, out->len - 1), "\r\n");
}

void csv_write_result(GString *out, const struct result *result)
{
	g_string_append(out, "operation,scenario,ns_per_op,ns_per_op_low,ns_per_op_high,iterations,"
			     "input_bytes,allocations_per_op,bytes_per_op,instructions_per_op,"
			     "peak_rss_bytes,relative_to,ratio,ratio_low,ratio_high,failure,"
			     "horizon_iterations\r\n");
	for (guint i = 0; i < result->cases->len; i++) {
		const struct measurement *one = result->cases->pdata[i];
		add_text(out, one->operation);
		add_text(out, one->scenario);
		add_number(out, one->ns_per_op);
		add_number(out, one->ns_per_op_low);
		add_number(out, one->ns_per_op_high);
		add_number(out, one->iterations);
		add_number(out, one->input_bytes);
		add_number(out, one->allocations_per_op);
		add_number(out, one->bytes_per_op);
		add_number(out, one->instructions_per_op);
		add_number(out, one->peak_rss_bytes);
		add_text(out, one->relative_to);
		add_interval(out, one->ratio);
		add_text(out, one->failure);
		add_number(out, one->horizon_iterations);
		end_line(out);
	}
}

static void add_change(GString *out, const struct comparison *comparison,
		       const struct case_change *whole, enum metric metric)
{
	struct case_change change;
	if (!comparison_view(comparison, whole, metric, &change))
		return;
	const struct culprit *first = case_change_first_culprit(whole, metric);
	struct culprit culprit = first ? *first : (struct culprit){ .gain = NAN };
	add_text(out, change.operation);
	add_text(out, change.scenario);
	add_text(out, metric_names[metric]);
	for (enum side side = BASE; side < SIDES; side++)
		add_number(out, metric_of(metric, change.sides[side]));
	add_interval(out, change.change);
	add_text(out, verdict_names[change.verdict]);
	add_number(out, change.threshold);
	g_string_append(out, change.accepted ? "true," : "false,");
	add_text(out, change.method);
	add_text(out, culprit.function);
	add_number(out, metric == METRIC_TIME ? culprit.gain : NAN);
	add_text(out, change.reason);
	add_number(out, case_change_horizon(whole));
	add_text(out, culprit.file);
	add_number(out, culprit.line ? culprit.line : NAN);
	add_number(out, culprit.gain);
	add_number(out, comparison_metric_code(comparison, whole, metric));
	g_string_append(out, comparison->is_complete ? "true," : "false,");
	g_string_append(out, change.benchmark_changed ? "true," : "false,");
	g_autofree char *through = g_strjoinv("; ", (char **)culprit.through);
	add_text(out, *through ? through : NULL);
	end_line(out);
}

void csv_write_comparison(GString *out, const struct comparison *comparison)
{
	g_string_append(out,
			"operation,scenario,metric,base,head,change,low,high,verdict,threshold,"
			"accepted,method,culprit,culprit_ns_per_op,reason,horizon_iterations,"
			"culprit_file,culprit_line,culprit_gain,exit_code,is_complete,"
			"benchmark_changed,culprit_through\r\n");
	for (guint i = 0; i < comparison->cases->len; i++) {
		add_change(out, comparison, comparison->cases->pdata[i], comparison->metric);
		for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
			if (metric != comparison->metric)
				add_change(out, comparison, comparison->cases->pdata[i], metric);
	}
}
