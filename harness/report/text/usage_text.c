#include "report/text/usage_text.h"

#include "base/quantity.h"
#include "report/text/table.h"

#include <math.h>

void usage_text_write(GString *out, const struct usage *usage)
{
	SCOPED(table) struct table *table = table_new();
	table_column(table, "name", TABLE_LEFT);
	table_column(table, "pid", TABLE_RIGHT);
	table_column(table, "CPU seconds", TABLE_RIGHT);
	table_column(table, "context switches", TABLE_RIGHT);
	for (guint i = 0; i < usage->counters->len; i++)
		table_column(table, usage->counters->pdata[i], TABLE_RIGHT);
	for (guint i = 0; i < usage->rows->len; i++) {
		const struct usage_row *row = usage_row(usage, i);
		table_cell(table, "%s", row->name);
		table_cell(table, "%d", row->pid);
		if (isnan(row->cpu_ns))
			table_cell(table, "-");
		else
			table_cell(table, "%.3f", row->cpu_ns / 1e9);
		table_cell(table, "%s", quantity_count(row->context_switches).text);
		for (guint j = 0; j < usage->counters->len; j++)
			table_cell(table, "%s", quantity_count(row->counters[j]).text);
	}
	table_write(out, table, "");
	if (usage->cpu_source)
		g_string_append_printf(out, "\nCPU time is %s.\n", usage->cpu_source);
	else
		g_string_append(
			out, "\nThe trace has no clock and no context switches, so no CPU time.\n");
}

void usage_text_write_cpi(GString *out, const struct usage *usage)
{
	for (guint i = 0; i < usage->rows->len; i++) {
		const struct usage_row *row = usage_row(usage, i);
		double cycles = row->counters[usage->cycles],
		       instructions = row->counters[usage->instructions];
		g_string_append_printf(out,
				       "%s: Cycles: %.0f; Instructions: %.0f; CPI: ", row->name,
				       cycles, instructions);
		if (cycles == 0 || instructions == 0) {
			g_string_append(out, "-\n");
			continue;
		}
		g_string_append_printf(out, "%.4f", cycles / instructions);
		while (out->str[out->len - 1] == '0')
			g_string_truncate(out, out->len - 1);
		if (out->str[out->len - 1] == '.')
			g_string_truncate(out, out->len - 1);
		g_string_append_c(out, '\n');
	}
}
