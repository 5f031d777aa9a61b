#include "live/monitor/monitor_view.h"

#include "base/quantity.h"
#include "report/text/table.h"
#include "store/json.h"

#include <math.h>
#include <string.h>

#define NARROWEST_CELL 7
#define CPUS_A_LINE 6

static const char *const suffixes[] = {
	[MONITOR_COUNTER_PERCENT] = "%",
	[MONITOR_COUNTER_BYTES] = "-MiB",
	[MONITOR_COUNTER_COUNT] = "",
};

static char *heading(const struct monitor_counter *counter)
{
	bool is_rate = g_str_has_suffix(counter->key, "_per_second");
	return g_strconcat(counter->name, suffixes[counter->unit], is_rate ? "/s" : "", NULL);
}

void monitor_view_headings(GString *out, const GPtrArray *columns)
{
	g_string_append(out, " seconds");
	for (guint i = 0; i < columns->len; i++) {
		g_autofree char *text = heading(columns->pdata[i]);
		g_string_append_printf(out, " %*s", NARROWEST_CELL, text);
	}
	g_string_append_c(out, '\n');
}

static char *cell(const struct monitor_counter *counter, const struct process_stats *stats,
		  bool with_unit)
{
	double value = monitor_counter_value(counter, stats),
	       bound = monitor_counter_lower_bound(counter, stats);
	if (isnan(value))
		return bound >= 1 ? g_strdup_printf(">=%.0f", floor(bound)) : g_strdup("-");
	if (counter->unit == MONITOR_COUNTER_BYTES)
		return with_unit ? g_strdup(quantity_size(value).text)
				 : g_strdup_printf("%.1f", value / (1 << 20));
	if (counter->unit == MONITOR_COUNTER_PERCENT)
		return g_strdup_printf("%.1f%s", value, with_unit ? "%" : "");
	return g_strdup_printf("%.*f", value > 0 && value < 1 ? 2 : 0, value);
}

void monitor_view_row(GString *out, const GPtrArray *columns, const struct process_stats *stats)
{
	g_string_append_printf(out, "%8.2f", stats->elapsed_seconds);
	for (guint i = 0; i < columns->len; i++) {
		g_autofree char *above = heading(columns->pdata[i]);
		g_autofree char *text = cell(columns->pdata[i], stats, false);
		g_string_append_printf(out, " %*s", MAX(NARROWEST_CELL, (int)strlen(above)), text);
	}
	g_string_append_c(out, '\n');
}

static void write_threads(GString *out, const struct process_stats *stats)
{
	SCOPED(table) struct table *table = table_new();
	table_column(table, "thread", TABLE_RIGHT);
	table_column(table, "CPU", TABLE_RIGHT);
	table_column(table, "name", TABLE_LEFT);
	for (size_t i = 0; i < stats->busiest_count; i++) {
		table_cell(table, "%d", stats->busiest[i].tid);
		table_cell(table, "%.1f%%", stats->busiest[i].cpu_percent);
		table_cell(table, "%s", stats->busiest[i].name);
	}
	g_string_append(out, "Busiest threads\n");
	table_write(out, table, "  ");
}

void monitor_view_screen(GString *out, const GPtrArray *columns, const struct process_stats *stats,
			 bool in_full)
{
	for (guint i = 0; i < columns->len; i++) {
		const struct monitor_counter *counter = columns->pdata[i];
		g_autofree char *text = cell(counter, stats, true);
		g_string_append_printf(out, "  %-30s%12s\n", counter->title, text);
	}
	if (!in_full)
		return;
	if (stats->busiest_count)
		write_threads(out, stats);
	g_string_append(out, "Host, by CPU");
	for (size_t i = 0; i < stats->cpu_count; i++)
		g_string_append_printf(out, "%s%5d: %-6s", i % CPUS_A_LINE ? "" : "\n",
				       stats->cpus[i].cpu,
				       quantity_percent(stats->cpus[i].busy_percent / 100).text);
	g_string_append_c(out, '\n');
}

static void add_details(json_t *sample, const struct process_stats *stats)
{
	json_t *threads = json_array(), *cpus = json_array();
	for (size_t i = 0; i < stats->busiest_count; i++) {
		const struct thread_load *thread = &stats->busiest[i];
		json_array_append_new(threads, json_pack("{si so so}", "tid", thread->tid, "name",
							 json_text(thread->name), "cpu_percent",
							 json_figure(thread->cpu_percent)));
	}
	for (size_t i = 0; i < stats->cpu_count; i++) {
		const struct cpu_load *cpu = &stats->cpus[i];
		json_array_append_new(cpus,
				      json_pack("{si so so}", "cpu", cpu->cpu, "busy_percent",
						json_figure(cpu->busy_percent), "steal_percent",
						json_figure(cpu->steal_percent)));
	}
	json_object_set_new(sample, "busiest_threads", threads);
	json_object_set_new(sample, "cpus", cpus);
}

json_t *monitor_view_json(const GPtrArray *columns, const struct process_stats *stats, bool in_full)
{
	json_t *sample =
		json_pack("{so so}", "elapsed_seconds", json_figure(stats->elapsed_seconds),
			  "interval_seconds", json_figure(stats->interval_seconds));
	for (guint i = 0; i < columns->len; i++) {
		const struct monitor_counter *counter = columns->pdata[i];
		json_object_set_new(sample, counter->key,
				    json_figure(monitor_counter_value(counter, stats)));
		double bound = monitor_counter_lower_bound(counter, stats);
		if (bound > 0) {
			g_autofree char *key = g_strconcat(counter->key, "_at_least", NULL);
			json_object_set_new(sample, key, json_figure(bound));
		}
	}
	if (in_full)
		add_details(sample, stats);
	return sample;
}
