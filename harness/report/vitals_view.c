#include "report/vitals_view.h"

#include "base/quantity.h"
#include "report/table.h"
#include "store/json.h"

#include <math.h>
#include <string.h>

#define NARROWEST_CELL 7
#define CPUS_A_LINE 6

static const char *const suffixes[] = {
	[DIAL_PERCENT] = "%",
	[DIAL_BYTES] = "-MiB",
	[DIAL_COUNT] = "",
};

static char *heading(const struct dial *dial)
{
	bool is_rate = g_str_has_suffix(dial->key, "_per_second");
	return g_strconcat(dial->name, suffixes[dial->unit], is_rate ? "/s" : "", NULL);
}

void vitals_view_headings(GString *out, const GPtrArray *dials)
{
	g_string_append(out, " seconds");
	for (guint i = 0; i < dials->len; i++) {
		g_autofree char *text = heading(dials->pdata[i]);
		g_string_append_printf(out, " %*s", NARROWEST_CELL, text);
	}
	g_string_append_c(out, '\n');
}

static char *cell(const struct dial *dial, const struct vitals *vitals, bool with_unit)
{
	double value = dial_value(dial, vitals), bound = dial_lower_bound(dial, vitals);
	if (isnan(value))
		return bound >= 1 ? g_strdup_printf(">=%.0f", floor(bound)) : g_strdup("-");
	if (dial->unit == DIAL_BYTES)
		return with_unit ? g_strdup(quantity_size(value).text)
				 : g_strdup_printf("%.1f", value / (1 << 20));
	if (dial->unit == DIAL_PERCENT)
		return g_strdup_printf("%.1f%s", value, with_unit ? "%" : "");
	return g_strdup_printf("%.*f", value > 0 && value < 1 ? 2 : 0, value);
}

void vitals_view_row(GString *out, const GPtrArray *dials, const struct vitals *vitals)
{
	g_string_append_printf(out, "%8.2f", vitals->elapsed_seconds);
	for (guint i = 0; i < dials->len; i++) {
		g_autofree char *above = heading(dials->pdata[i]);
		g_autofree char *text = cell(dials->pdata[i], vitals, false);
		g_string_append_printf(out, " %*s", MAX(NARROWEST_CELL, (int)strlen(above)), text);
	}
	g_string_append_c(out, '\n');
}

static void write_threads(GString *out, const struct vitals *vitals)
{
	SCOPED(table) struct table *table = table_new();
	table_column(table, "thread", TABLE_RIGHT);
	table_column(table, "CPU", TABLE_RIGHT);
	table_column(table, "name", TABLE_LEFT);
	for (size_t i = 0; i < vitals->busiest_count; i++) {
		table_cell(table, "%d", vitals->busiest[i].tid);
		table_cell(table, "%.1f%%", vitals->busiest[i].cpu_percent);
		table_cell(table, "%s", vitals->busiest[i].name);
	}
	g_string_append(out, "Busiest threads\n");
	table_write(out, table, "  ");
}

void vitals_view_screen(GString *out, const GPtrArray *dials, const struct vitals *vitals,
			bool in_full)
{
	for (guint i = 0; i < dials->len; i++) {
		const struct dial *dial = dials->pdata[i];
		g_autofree char *text = cell(dial, vitals, true);
		g_string_append_printf(out, "  %-30s%12s\n", dial->title, text);
	}
	if (!in_full)
		return;
	if (vitals->busiest_count)
		write_threads(out, vitals);
	g_string_append(out, "Host, by CPU");
	for (size_t i = 0; i < vitals->cpu_count; i++)
		g_string_append_printf(out, "%s%5d: %-6s", i % CPUS_A_LINE ? "" : "\n",
				       vitals->cpus[i].cpu,
				       quantity_percent(vitals->cpus[i].busy_percent / 100).text);
	g_string_append_c(out, '\n');
}

static void add_details(json_t *sample, const struct vitals *vitals)
{
	json_t *threads = json_array(), *cpus = json_array();
	for (size_t i = 0; i < vitals->busiest_count; i++) {
		const struct thread_load *thread = &vitals->busiest[i];
		json_array_append_new(threads, json_pack("{si so so}", "tid", thread->tid, "name",
							 json_text(thread->name), "cpu_percent",
							 json_figure(thread->cpu_percent)));
	}
	for (size_t i = 0; i < vitals->cpu_count; i++) {
		const struct cpu_load *cpu = &vitals->cpus[i];
		json_array_append_new(cpus,
				      json_pack("{si so so}", "cpu", cpu->cpu, "busy_percent",
						json_figure(cpu->busy_percent), "steal_percent",
						json_figure(cpu->steal_percent)));
	}
	json_object_set_new(sample, "busiest_threads", threads);
	json_object_set_new(sample, "cpus", cpus);
}

json_t *vitals_view_json(const GPtrArray *dials, const struct vitals *vitals, bool in_full)
{
	json_t *sample =
		json_pack("{so so}", "elapsed_seconds", json_figure(vitals->elapsed_seconds),
			  "interval_seconds", json_figure(vitals->interval_seconds));
	for (guint i = 0; i < dials->len; i++) {
		const struct dial *dial = dials->pdata[i];
		json_object_set_new(sample, dial->key, json_figure(dial_value(dial, vitals)));
		double bound = dial_lower_bound(dial, vitals);
		if (bound > 0) {
			g_autofree char *key = g_strconcat(dial->key, "_at_least", NULL);
			json_object_set_new(sample, key, json_figure(bound));
		}
	}
	if (in_full)
		add_details(sample, vitals);
	return sample;
}
