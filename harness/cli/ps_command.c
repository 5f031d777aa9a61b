#include "base/clock.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "cli/arguments.h"
#include "cli/output.h"
#include "live/naming.h"
#include "live/vitals.h"
#include "probe/process.h"
#include "report/table.h"
#include "store/json.h"
#include "store/result.h"
#include "trace/kernel_names.h"

#include <math.h>

#define INTERVAL_NS (500 * NS_PER_MS)
#define ROWS_ON_A_TERMINAL 20

struct row {
	pid_t pid;
	struct process_stat stat;
	uint64_t at_ns;
	double cpu_ns, cpu_percent, rss_bytes;
	struct naming naming;
};

static const char *const frames[] = {
	[NAMING_UNKNOWN] = "unknown",
	[NAMING_READY] = "named",
	[NAMING_ON_DEMAND] = "on-demand",
	[NAMING_NEEDS_RESTART] = "needs-restart",
};

static bool read_row(pid_t pid, struct row *row)
{
	*row = (struct row){ .pid = pid, .cpu_ns = vitals_cpu_ns(pid), .at_ns = clock_now_ns() };
	return pid != getpid() && !isnan(row->cpu_ns) && process_stat_read(pid, &row->stat) &&
	       row->stat.parent != getpid() && (row->stat.state != 'Z' || row->stat.threads > 1);
}

static int busiest_first(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = (a->cpu_percent < b->cpu_percent) - (a->cpu_percent > b->cpu_percent);
	return order ? order : a->pid - b->pid;
}

static struct error *survey(GArray *rows)
{
	g_autoptr(GArray) pids = process_list();
	g_autoptr(GArray) before = g_array_new(FALSE, FALSE, sizeof(struct row));
	struct row row;
	for (guint i = 0; i < pids->len; i++)
		if (read_row(g_array_index(pids, pid_t, i), &row))
			g_array_append_val(before, row);
	TRY(interrupt_poll(NULL, 0, clock_now_ns() + INTERVAL_NS));
	struct naming kernel = { .state = kernel_text_address() ? NAMING_READY : NAMING_UNKNOWN };
	for (guint i = 0; i < before->len; i++) {
		const struct row *was = &g_array_index(before, struct row, i);
		if (!read_row(was->pid, &row) || row.stat.start_ticks != was->stat.start_ticks)
			continue;
		row.cpu_percent =
			100 * (row.cpu_ns - was->cpu_ns) / (double)(row.at_ns - was->at_ns);
		// A kernel thread shows no memory, nor does a process whose first thread has ended.
		double pages = row.stat.rss_pages ? (double)row.stat.rss_pages : NAN;
		row.rss_bytes = pages * (double)sysconf(_SC_PAGESIZE);
		row.naming = row.stat.is_kernel_thread ? kernel : naming_inspect(row.pid);
		g_array_append_val(rows, row);
	}
	g_array_sort(rows, busiest_first);
	return NULL;
}

static const char *runtime_name(const struct row *row)
{
	if (row->stat.is_kernel_thread)
		return "kernel";
	return row->naming.state == NAMING_UNKNOWN ? NULL : runtime_names[row->naming.runtime];
}

static const char *advice(const struct row *row)
{
	return row->naming.state == NAMING_NEEDS_RESTART ? row->naming.advice : NULL;
}

static json_t *to_json(const GArray *rows)
{
	json_t *list = json_array();
	for (guint i = 0; i < rows->len; i++) {
		const struct row *row = &g_array_index(rows, struct row, i);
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
		const struct row *row = &g_array_index(rows, struct row, i);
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
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
	TRY(survey(rows));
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
	{ "all", 'a', NULL, "On a terminal, go on past the 20 busiest", NULL, false },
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
