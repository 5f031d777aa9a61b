#include "report/comparison/comparison_sheet.h"

#include "base/text.h"
#include "report/comparison/case_order.h"
#include "report/comparison/suite_notes.h"
#include "report/text/change_text.h"
#include "report/text/host_text.h"

#include <string.h>

#define COMMIT_DIGITS 12

static void write_side(GString *out, const struct comparison *comparison, enum side side)
{
	const char *typed = comparison->sides[side].label, *commit = comparison->sides[side].commit;
	g_autofree char *label = text_printable(typed ? typed : side_names[side]);
	if (commit && g_str_has_prefix(commit, label) && strlen(label) > COMMIT_DIGITS)
		label[COMMIT_DIGITS] = '\0';
	g_string_append(out, label);
	if (commit && !g_str_has_prefix(commit, label))
		g_string_append_printf(out, " (%.*s)", COMMIT_DIGITS, commit);
}

static void write_title(GString *out, const struct comparison *comparison)
{
	g_string_append_printf(out, "%s, from ", metric_titles[comparison->metric]);
	write_side(out, comparison, BASE);
	g_string_append(out, " to ");
	write_side(out, comparison, HEAD);
	if (comparison->shard.count)
		g_string_append_printf(out, ", shard %d/%d", comparison->shard.index,
				       comparison->shard.count);
}

// The method of every case that has one, if they agree.
static const char *common_method(const GPtrArray *cases)
{
	const char *method = NULL;
	for (guint i = 0; i < cases->len; i++) {
		const struct case_change *change = cases->pdata[i];
		if (method && change->method && strcmp(method, change->method) != 0)
			return NULL;
		method = change->method ? change->method : method;
	}
	return method;
}

// Likewise, or NAN.
static double common_threshold(const GPtrArray *cases)
{
	double least = NAN, most = NAN;
	for (guint i = 0; i < cases->len; i++) {
		const struct case_change *change = cases->pdata[i];
		least = fmin(least, change->threshold);
		most = fmax(most, change->threshold);
	}
	return least == most ? least : NAN;
}

static void name_cpus(struct sheet *sheet, const GPtrArray *cases)
{
	g_autoptr(GPtrArray) heads = g_ptr_array_new();
	for (guint i = 0; i < cases->len; i++)
		g_ptr_array_add(heads, ((struct case_change *)cases->pdata[i])->sides[HEAD]);
	host_text_cpus_seen(sheet->preface, heads);
}

static bool is_other_metric(const GPtrArray *cases, enum metric metric)
{
	for (guint i = 0; i < cases->len; i++)
		if (((const struct case_change *)cases->pdata[i])->others[metric].is_compared)
			return true;
	return false;
}

static void add_verdicts(struct sheet *sheet, const struct comparison *comparison,
			 enum metric metric, bool lists_all)
{
	static const struct sheet_column columns[] = {
		{ "base", TABLE_RIGHT },      { "head", TABLE_RIGHT },
		{ "change", TABLE_RIGHT },    { "95% interval", TABLE_LEFT },
		{ "threshold", TABLE_RIGHT }, { "horizon", TABLE_RIGHT },
		{ "verdict", TABLE_LEFT },
	};
	bool is_first = metric == comparison->metric;
	double threshold = common_threshold(comparison->cases);
	if (!isnan(threshold) && is_first)
		g_string_append_printf(sheet->preface, "The threshold is %s.\n",
				       interval_text_threshold(threshold).text);
	if (is_first)
		name_cpus(sheet, comparison->cases);
	struct sheet_grid *grid = sheet_grid(sheet, is_first ? "case" : metric_titles[metric],
					     columns, G_N_ELEMENTS(columns));
	grid->is_whole = true;
	for (guint i = 0; i < comparison->cases->len; i++) {
		const struct case_change *whole = comparison->cases->pdata[i];
		struct case_change view, *change = &view;
		if (!lists_all && case_order_is_unchanged(comparison, whole)) {
			sheet->unlisted += is_first;
			continue;
		}
		if (!comparison_view(comparison, whole, metric, &view))
			continue;
		sheet_row(sheet, change->operation, change->scenario)->stands_out =
			comparison_metric_code(comparison, whole, metric);
		for (enum side side = BASE; side < SIDES; side++)
			sheet_cell(
				sheet, "%s",
				metric_text(metric, metric_of(metric, change->sides[side])).text);
		struct interval_text text = change_text_interval(metric, change);
		bool is_exact = !g_strcmp0(change->method, "exact") &&
				change->change.low == change->change.high;
		sheet_cell(sheet, "%s", text.value.text);
		sheet_cell(sheet, "%s", is_exact ? "exact" : text.bounds.text);
		sheet_cell(sheet, "%s",
			   isnan(threshold) ? interval_text_threshold(change->threshold).text : "");
		sheet_cell(sheet, "%s", is_first ? change_text_horizon(metric, change).text : "");
		sheet_cell(sheet, "%s", case_change_word(change, metric));
	}
	sheet_drop_unmeasured(sheet);
}

static void add_figures(struct sheet *sheet, const char *name, enum metric unit, double base,
			double head, struct interval ratio)
{
	if (isnan(base) && isnan(head))
		return;
	if (!isfinite(ratio.value))
		ratio = (struct interval){ head / base, NAN, NAN };
	struct interval_text text = interval_text_ratio(ratio);
	sheet_row(sheet, name, NULL);
	sheet_cell(sheet, "%s", metric_text(unit, base).text);
	sheet_cell(sheet, "%s", metric_text(unit, head).text);
	sheet_cell(sheet, "%s", text.value.text);
	sheet_cell(sheet, "%s", text.bounds.text);
}

static void add_counter(struct sheet *sheet, const struct case_change *change, const char *name)
{
	static const char *const scopes[2][2] = { { "", " (head: user space only)" },
						  { " (base: user space only)",
						    " (user space only)" } };
	const struct counter *base = measurement_counter(change->sides[BASE], name);
	const struct counter *head = measurement_counter(change->sides[HEAD], name);
	bool is_scaled = (base && base->running < 1) || (head && head->running < 1);
	g_autofree char *label =
		g_strconcat(name, scopes[base && base->user_only][head && head->user_only],
			    is_scaled ? " (scaled)" : "", NULL);
	add_figures(sheet, label,
		    g_str_has_suffix(name, "-clock") ? METRIC_TIME : METRIC_INSTRUCTIONS,
		    measurement_per_op(change->sides[BASE], name),
		    measurement_per_op(change->sides[HEAD], name), INTERVAL_UNKNOWN);
}

static void add_side_by_side(struct sheet *sheet, const struct comparison *comparison,
			     const struct case_change *change)
{
	static const struct sheet_column columns[] = {
		{ "base", TABLE_RIGHT },
		{ "head", TABLE_RIGHT },
		{ "head / base", TABLE_RIGHT },
		{ "95% interval", TABLE_LEFT },
	};
	const struct measurement *base = change->sides[BASE], *head = change->sides[HEAD];
	struct interval ratio = { 1 + change->change.value, 1 + change->change.low,
				  1 + change->change.high };
	sheet_grid(sheet, "figure", columns, G_N_ELEMENTS(columns));
	for (enum metric metric = 0; metric < METRIC_MEMORY; metric++) {
		bool is_judged = metric == comparison->metric;
		// A gate's own table has its metric, and a counter has the instructions.
		if (is_judged ? comparison->is_gate
			      : metric == METRIC_INSTRUCTIONS &&
					!isnan(measurement_per_op(head, "instructions")))
			continue;
		add_figures(sheet, metric_names[metric], metric, metric_of(metric, base),
			    metric_of(metric, head), is_judged ? ratio : INTERVAL_UNKNOWN);
	}
	for (enum side side = BASE; side < SIDES; side++) {
		const GArray *counters = change->sides[side]->counters;
		for (guint i = 0; i < counters->len; i++) {
			const char *name = g_array_index(counters, struct counter, i).name;
			if (side == BASE || !measurement_counter(base, name))
				add_counter(sheet, change, name);
		}
	}
	add_figures(sheet, "peak RSS", METRIC_MEMORY, base->peak_rss_bytes, head->peak_rss_bytes,
		    comparison->metric == METRIC_MEMORY ? ratio : INTERVAL_UNKNOWN);
	sheet_drop_unmeasured(sheet);
}

static void name_baselines(GString *out, const struct case_change *change)
{
	const struct measurement *base = change->sides[BASE], *head = change->sides[HEAD];
	g_autofree char *line =
		g_strdup_printf("Base is %s/%s, and head is %s/%s.", base->operation,
				base->scenario, head->operation, head->scenario);
	g_autofree char *printable = text_printable(line);
	g_string_append_printf(out, "%s\n", printable);
}

static void add_notes(struct sheet *sheet, const struct comparison *comparison, bool lists_all)
{
	const char *common = change_text_method(common_method(comparison->cases));
	if (common)
		g_string_append_printf(sheet->preface, "%c%s.\n", g_ascii_toupper(*common),
				       common + 1);
	if (comparison->cases->len > COMPARISON_FEW_CASES) {
		suite_notes_add(sheet, comparison, !common, lists_all);
		return;
	}
	for (guint i = 0; i < comparison->cases->len; i++) {
		const struct case_change *change = comparison->cases->pdata[i];
		g_autoptr(GString) note = g_string_new(NULL);
		change_text_note(note, comparison, change);
		if (!common && change_text_method(change->method))
			g_string_append(note, change_text_method(change->method));
		if (note->len)
			sheet_note(sheet, change->operation, change->scenario, note->str);
	}
}

static void write_resolution(GString *out, const struct comparison *comparison, bool is_of_others)
{
	double resolution = comparison_resolution(comparison);
	if (isinf(resolution))
		g_string_append(out, "\nA case that passes has no upper bound, so it could hide a "
				     "regression of any size.");
	if (!isfinite(resolution))
		return;
	bool is_time = comparison->metric == METRIC_TIME;
	g_string_append_printf(out, "\nNo %scase is %s", is_of_others ? "other " : "",
			       is_time ? "slower" : "higher");
	if (!is_time)
		g_string_append_printf(out, " in %s", metric_names[comparison->metric]);
	if (resolution > 0)
		g_string_append_printf(out, " by more than %s",
				       interval_text_limit(resolution).text);
	g_string_append_c(out, '.');
}

static void write_closing(struct sheet *sheet, const struct comparison *comparison)
{
	GString *out = sheet->closing;
	guint total = comparison->cases->len;
	bool passes_in_doubt = false, is_one_set_apart = false;
	for (guint i = 0; i < total; i++) {
		const struct case_change *change = comparison->cases->pdata[i];
		bool is_set_apart = change->accepted || comparison_case_code(comparison, change);
		is_one_set_apart |= is_set_apart;
		passes_in_doubt |=
			!is_set_apart && case_change_worst_verdict(change) == VERDICT_INCONCLUSIVE;
	}
	g_autofree char *counts = comparison_count(comparison, 0);
	g_string_append_printf(out, "%u case%s%s%s.", total, total == 1 ? "" : "s",
			       total ? ": " : "", counts);
	if (sheet->unlisted && total > COMPARISON_FEW_CASES)
		g_string_append(out, " --all lists the unchanged ones.");
	if (comparison_is_of_new_cases(comparison))
		g_string_append(out, " " NOTHING_COMPARED);
	if (passes_in_doubt)
		g_string_append(out, "\nAn inconclusive case may hide a regression. With --strict, "
				     "each one stops the gate.");
	if (!comparison->is_complete)
		g_string_append(out, "\n" CUT_SHORT);
	write_resolution(out, comparison, is_one_set_apart);
}

struct sheet *comparison_sheet(const struct comparison *as_given, bool lists_all)
{
	g_autoptr(GPtrArray) cases = case_order_worst_first(as_given);
	struct comparison ordered = *as_given, *comparison = &ordered;
	ordered.cases = cases;
	const struct case_change *pair =
		comparison->cases->len == 1 ? comparison->cases->pdata[0] : NULL;
	if (pair && !(pair->sides[BASE] && pair->sides[HEAD]))
		pair = NULL;

	struct sheet *sheet = sheet_new();
	write_title(sheet->title, comparison);
	if (pair && !g_strcmp0(pair->method, METHOD_SHARES)) {
		g_string_replace(sheet->title, metric_titles[comparison->metric],
				 "Shares of a profile", 1);
	} else if (pair && !comparison->is_gate) {
		name_baselines(sheet->preface, pair);
		add_side_by_side(sheet, comparison, pair);
	} else {
		add_verdicts(sheet, comparison, comparison->metric, lists_all);
		for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
			if (is_other_metric(comparison->cases, metric))
				add_verdicts(sheet, comparison, metric, lists_all);
		if (pair && !g_strcmp0(pair->method, "stored") &&
		    pair->sides[BASE]->counters->len && pair->sides[HEAD]->counters->len)
			add_side_by_side(sheet, comparison, pair);
		write_closing(sheet, comparison);
	}
	add_notes(sheet, comparison, lists_all);
	return sheet;
}
