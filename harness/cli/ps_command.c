#include "base/quantity.h"
#include "cli/common/arguments.h"
#include "cli/common/output.h"
#include "live/monitor/process_list.h"
#include "report/text/table.h"
#include "store/json.h"
#include "store/result.h"

#define ROWS_ON_A_TERMINAL 20

static const char *const frames[] = {
	[NAMING_UNKNOWN] = "unknown",
	[NAMING_READY] = "named",
	[NAMING_ON_DEMAND] = "on-demand",
	[NAMING_NEEDS_RESTART] = "needs-restart",
};

static const char *runtime_name(const struct process_list_row *row)
{
	if (row->stat.is_kernel_thread)
		return "kernel";
	return row->naming.state == NAMING_UNKNOWN ? NULL : runtime_names[row->naming.runtime];
}

static const char *advice(const struct process_list_row *row)
{
	return row->naming.state == NAMING_NEEDS_RESTART ? row->naming.advice : NULL;
}

static json_t *to_json(const GArray *rows)
{
	json_t *list = json_array();
	for (guint i = 0; i < rows->len; i++) {
		const struct process_list_row *row =
			&g_array_index(rows, struct process_list_row, i);
		json_array_append_new(list, json_pack("{si so so so si so ss so}", "pid", row->pid,
						      "name", json_text(row->stat.name),
						      "cpu_percent", json_figure(row->cpu_percent),
						      "rss_bytes", json_figure(row->rss_bytes),
						      "threads", row->stat.threads, "runtime",
						      json_text(runtime_name(row)), "frames",
						      frames[row->naming.state], "advice",
						      json_text(advice(row))));
	}
	return json_pack("{si so}", "format", RESULT_FORMAT, "processes", list);
}

static void write_table(GString *out, const GArray *rows, guint most)
{
	SCOPED(table) struct table *table = table_new();
	table_column(table, "pid", TABLE_RIGHT);
	table_column(table, "CPU", TABLE_RIGHT);
	table_column(table, "memory", TABLE_RIGHT);
	table_column(table, "runtime", TABLE_LEFT);
	table_column(table, "frames", TABLE_LEFT);
	table_column(table, "name", TABLE_LEFT);
	const char *advised[RUNTIME_COUNT] = { 0 };
	for (guint i = 0; i < MIN(rows->len, most); i++) {
		const struct process_list_row *row =
			&g_array_index(rows, struct process_list_row, i);
		table_cell(table, "%d", row->pid);
		table_cell(table, "%.1f%%", row->cpu_percent);
		table_cell(table, "%s", quantity_size(row->rss_bytes).text);
		table_cell(table, "%s", runtime_name(row) ? runtime_name(row) : "-");
		table_cell(table, "%s", frames[row->naming.state]);
		table_cell(table, "%s", row->stat.name);
		if (!advised[row->naming.runtime])
			advised[row->naming.runtime] = advice(row);
	}
	table_write(out, table, "");
	if (!isatty(STDOUT_FILENO))
		return;
	if (rows->len > most)
		g_string_append_printf(out, "and %u more, which --all shows\n", rows->len - most);
	for (int runtime = 0; runtime < RUNTIME_COUNT; runtime++)
		if (advised[runtime])
			g_string_append_printf(out, "To name %s frames: %s\n",
					       runtime_names[runtime], advised[runtime]);
}

static struct error *run(const struct arguments *arguments)
{
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct process_list_row));
	TRY(process_list_read(rows));
	if (arguments_value(arguments, "json")) {
		json_auto_t *document = to_json(rows);
		return output_json(document);
	}
	bool is_cut = isatty(STDOUT_FILENO) && !arguments_value(arguments, "all");
	g_autoptr(GString) text = g_string_new(NULL);
	write_table(text, rows, is_cut ? ROWS_ON_A_TERMINAL : G_MAXUINT);
	return output_text(text);
}

static const struct option_spec options[] = {
	{ "all", 'a', NULL, "On a terminal, show more than the 20 busiest", NULL, false },
	{ 0 },
};

const struct command ps_command = {
	.name = "ps",
	.summary = "List processes by their CPU use right now",
	.operands = "",
	.examples = "ps\n"
		    "ps --json",
	.notes = "CPU is a share of one core, over half a second. Arguments may hold secrets, and "
		 "are not shown.",
	.options = options,
	.run = run,
};
