#include "base/text.h"
#include "bench/project/filter.h"
#include "bench/worker/discovery.h"
#include "cli/common/arguments.h"
#include "cli/common/output.h"
#include "report/text/table.h"
#include "store/json.h"
#include "store/measurement_json.h"
#include "store/result.h"

static void write_names(GString *out, const GPtrArray *cases)
{
	for (guint i = 0; i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		g_string_append_printf(out, "%s/%s\n", one->operation, one->scenario);
	}
}

static const char *skip_of(const struct bench_case *one)
{
	const struct program *program = one->program;
	return program->skip ?: program_is_framework(program) ? NULL : program->own.no_loop;
}

static void write_table(GString *out, const GPtrArray *cases)
{
	g_autoptr(GString) left_out = g_string_new(NULL);
	SCOPED(table) struct table *table = table_new();
	table_column(table, "case", TABLE_LEFT);
	table_column(table, "parameters", TABLE_LEFT);
	table_column(table, "declared at", TABLE_LEFT);
	g_autoptr(GString) params = g_string_new(NULL);
	for (guint i = 0; i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		if (one->is_excluded || skip_of(one)) {
			g_autofree char *reason =
				text_printable(one->is_excluded ? one->origin : skip_of(one));
			g_string_append_printf(
				left_out, "  %s/%s: %s%s\n", one->operation, one->scenario,
				one->is_excluded ? "excluded at " : ERROR_SKIPPED, reason);
			continue;
		}
		g_string_truncate(params, 0);
		for (size_t j = 0; j < one->param_count; j++)
			g_string_append_printf(params, "%s%s=%s", j ? " " : "", one->params[j].name,
					       one->params[j].text);
		table_cell(table, "%s/%s", one->operation, one->scenario);
		table_cell(table, "%s", params->str);
		table_cell(table, "%s", one->origin);
	}
	table_write(out, table, "");
	if (left_out->len)
		g_string_append_printf(out, "\nNot measured:\n%s", left_out->str);
}

static json_t *to_json(const GPtrArray *cases)
{
	json_t *list = json_array();
	for (guint i = 0; i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		json_array_append_new(
			list,
			json_pack("{so so so ss so sb so}", "operation", json_text(one->operation),
				  "scenario", json_text(one->scenario), "params",
				  params_to_json(one->params, one->param_count), "runtime",
				  runtime_names[one->program->runtime], "declared_at",
				  json_text(one->origin), "is_excluded", one->is_excluded,
				  "skipped", json_text(skip_of(one))));
	}
	return json_pack("{si so}", "format", RESULT_FORMAT, "cases", list);
}

// Takes out the cases that stand for broken parts, and warns of each. An error if there were any.
static struct error *take_broken(GPtrArray *cases)
{
	unsigned count = 0;
	for (guint i = 0; i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		const struct error *broken = one->program->broken;
		if (!broken || one->is_excluded)
			continue;
		output_warning("%s%s%s", broken->message, broken->hint ? "\n  hint: " : "",
			       broken->hint ?: "");
		g_ptr_array_remove_index(cases, i--);
		count++;
	}
	return count ? error_hint(error_new(FAULT_MEASURE,
					    "the list lacks the cases of %u part%s that failed",
					    count, count == 1 ? "" : "s"),
				  "mend what failed, or leave it out with its suite's exclude")
		     : NULL;
}

static struct error *run(const struct arguments *arguments)
{
	g_autofree char *root = NULL;
	SCOPED(project) struct project *project = NULL;
	TRY(arguments_open_project(arguments, &root, &project));
	TRY(discovery_run(project, arguments->operands));
	bool is_json = arguments_value(arguments, "json");
	bool is_long = arguments_value(arguments, "long") || (!is_json && isatty(STDOUT_FILENO));
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	TRY(is_long ? project_select_listed(project, arguments->operands, cases)
		    : project_select(project, arguments->operands, NULL, cases));
	SCOPED(error) struct error *incomplete = take_broken(cases);
	TRY(filter_cases(arguments_values(arguments, "where"), cases));

	if (is_json) {
		json_auto_t *document = to_json(cases);
		return output_json(document) ?: g_steal_pointer(&incomplete);
	}
	g_autoptr(GString) text = g_string_new(NULL);
	(is_long ? write_table : write_names)(text, cases);
	return output_text(text) ?: g_steal_pointer(&incomplete);
}

const struct command list_command = {
	.name = "list",
	.summary = "Print the cases that the scenario files declare",
	.operands = "[PATTERN...]",
	.most = G_MAXUINT,
	.examples = "list\n"
		    "list 'serialize/*' '*/telemetry-*'\n"
		    "list --where 'records>=25' --where 'shape=per*' --long",
	.notes = "A PATTERN is a shell glob on operation/scenario. Piped, it prints one name a "
		 "line.\n"
		 "A CONDITION is NAME=VALUE or NAME!=VALUE, with globs for strings; numbers also "
		 "take < <= > >=.",
	.options =
		(const struct option_spec[]){
			OPTION_WHERE,
			{ "long", 'l', NULL,
			  "Show parameters, skips and excluded cases, even when piped", NULL,
			  false },
			OPTION_TIMEOUT,
			{ 0 },
		},
	.run = run,
};
