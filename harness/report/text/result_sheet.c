#include "report/text/result_sheet.h"

#include "base/text.h"
#include "report/text/grade.h"
#include "report/text/host_text.h"
#include "report/text/interval_text.h"
#include "report/text/reported_text.h"

#include <string.h>

static const struct sheet_column columns[] = {
	{ "time", TABLE_RIGHT },    { "95%", TABLE_RIGHT },	{ "input/s", TABLE_RIGHT },
	{ "bytes/s", TABLE_RIGHT }, { "items/s", TABLE_RIGHT }, { "allocs", TABLE_RIGHT },
	{ "bytes", TABLE_RIGHT },   { "GCs", TABLE_RIGHT },	{ "peak RSS", TABLE_RIGHT },
	{ "instr.", TABLE_RIGHT },  { "horizon", TABLE_RIGHT }, { "ratio", TABLE_LEFT },
};

static void add_ratio(struct sheet *sheet, const struct measurement *one, const char *reference)
{
	struct interval_text ratio = interval_text_ratio(one->ratio);
	if (!g_strcmp0(one->operation, one->relative_to ?: reference) && !one->failure)
		sheet_cell(sheet, "reference");
	else if (!strcmp(ratio.bounds.text, "-"))
		sheet_cell(sheet, "%s", ratio.value.text);
	else
		sheet_cell(sheet, "%s %s", ratio.value.text, ratio.bounds.text);
}

static void add_row(struct sheet *sheet, const struct measurement *one, const char *reference)
{
	struct interval time = { one->ns_per_op, one->ns_per_op_low, one->ns_per_op_high };
	double per_second = one->input_bytes > 0 ? one->input_bytes / time.value * 1e9 : NAN;
	sheet_row(sheet, one->operation, one->scenario)->stands_out = measurement_has_failed(one);
	if (one->failure)
		sheet_cell(sheet, "%s", one->is_skipped ? "skipped" : "failed");
	else
		sheet_cell(sheet, "%s", quantity_duration(time.value).text);
	sheet_cell(sheet, "%s", interval_text_margin(time).text);
	sheet_cell(sheet, "%s", quantity_size(per_second).text);
	sheet_cell(sheet, "%s", quantity_size(one->processed.bytes / time.value * 1e9).text);
	sheet_cell(sheet, "%s", quantity_number(one->processed.items / time.value * 1e9).text);
	sheet_cell(sheet, "%s", quantity_number(one->allocations_per_op).text);
	sheet_cell(sheet, "%s", quantity_number(one->bytes_per_op).text);
	sheet_cell(sheet, "%s", quantity_number(one->collections_per_op).text);
	sheet_cell(sheet, "%s", quantity_size(one->peak_rss_bytes).text);
	sheet_cell(sheet, "%s", quantity_number(one->instructions_per_op).text);
	sheet_cell(sheet, "%s", quantity_count(one->horizon_iterations).text);
	add_ratio(sheet, one, reference);
}

static void write_heading(struct sheet *sheet, const struct result *result, const char *reference)
{
	g_string_append(sheet->title, "Cost of one iteration");
	if (result->commit)
		g_string_append_printf(sheet->title, " at %.12s", result->commit);
	if (result->shard.count)
		g_string_append_printf(sheet->title, ", shard %d/%d", result->shard.index,
				       result->shard.count);
	if (reference) {
		g_autofree char *name = text_printable(reference);
		g_string_append_printf(
			sheet->preface,
			"A ratio is to the time of %s on the same scenario, measured "
			"in turns.\n",
			name);
	}
	host_text_cpus_seen(sheet->preface, result->cases);
	if (result->host.mixed) {
		g_autofree char *mixed = text_printable(result->host.mixed);
		g_string_append_printf(sheet->preface,
				       "The shards ran on different kinds of host: %s.\n", mixed);
	}
}

struct sheet *result_sheet(const struct result *result)
{
	const GPtrArray *cases = result->cases;
	const char *reference = NULL;
	for (guint i = 0; i < cases->len; i++) {
		const char *own = ((const struct measurement *)cases->pdata[i])->relative_to;
		if (own)
			reference = !reference || g_str_equal(own, reference)
					    ? own
					    : "its class's baseline";
	}

	struct sheet *sheet = sheet_new();
	write_heading(sheet, result, reference);
	sheet_grid(sheet, "case", columns, G_N_ELEMENTS(columns));
	unsigned failed = 0, skipped = 0;
	for (guint i = 0; i < cases->len; i++) {
		const struct measurement *one = cases->pdata[i];
		add_row(sheet, one, reference);
		failed += measurement_has_failed(one);
		skipped += one->is_skipped;
		if (one->failure)
			sheet_note(sheet, one->operation, one->scenario, one->failure);
		else if (one->is_unsteady)
			sheet_note(
				sheet, one->operation, one->scenario,
				"its code was still changing when the warm-up reached its limit");
		else if (one->compiled_in_loop)
			sheet_note(sheet, one->operation, one->scenario, GRADE_COMPILED_IN_LOOP);
		else if (one->is_command)
			sheet_note(sheet, one->operation, one->scenario,
				   "a command, measured whole: its start-up is included");
		g_autofree char *why = g_strconcat(TIMED_BY_FRAMEWORK, one->framework_reason, NULL);
		if (!one->failure && one->framework_reason)
			sheet_note(sheet, one->operation, one->scenario, why);
		if (!one->failure && one->note)
			sheet_note(sheet, one->operation, one->scenario, one->note);
		g_autoptr(GString) reported = g_string_new(NULL);
		reported_text_values(reported, &one->reported);
		if (!one->failure && reported->len)
			sheet_note(sheet, one->operation, one->scenario, reported->str);
		if (one->framework_remark)
			sheet_note(sheet, one->operation, one->scenario, one->framework_remark);
		if (!one->failure && one->discards_output)
			sheet_note(sheet, one->operation, one->scenario,
				   "its output goes to " GRADE_DISCARDED_OUTPUT);
		if (measurement_is_swamped_by_pauses(one))
			sheet_note(sheet, one->operation, one->scenario,
				   SWAMPED_BY_PAUSES "; " SWAMPED_REMEDY);
		if (!one->failure && one->horizon_was_cut)
			sheet_note(sheet, one->operation, one->scenario,
				   "the budget cut its horizon short, so a later cost would be "
				   "missed; raise --budget");
		if (!one->failure && one->crowded > NOTABLE_OTHER_LOAD)
			sheet_note(sheet, one->operation, one->scenario,
				   "other programs kept the machine busy, and this time includes "
				   "waiting behind them");
	}
	sheet_drop_unmeasured(sheet);
	g_string_printf(sheet->closing, "%u case%s", cases->len, cases->len == 1 ? "" : "s");
	if (failed)
		g_string_append_printf(sheet->closing, ", %u failed", failed);
	if (skipped)
		g_string_append_printf(sheet->closing, ", %u skipped", skipped);
	g_string_append_c(sheet->closing, '.');
	return sheet;
}
