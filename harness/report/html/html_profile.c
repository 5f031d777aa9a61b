#include "base/quantity.h"
#include "model/interpreted.h"
#include "model/sites.h"
#include "report/html/html.h"
#include "report/html/html_page.h"
#include "report/profile/breakdown.h"
#include "report/profile/site_table.h"
#include "report/text/grade.h"
#include "report/text/stat_text.h"
#include "store/json.h"
#include "store/profile_json.h"

#define MOST_SITES 200

static void add_figure(json_t *figures, const char *label, const char *value, const char *note)
{
	json_array_append_new(figures, json_pack("{ss ss so}", "label", label, "value", value,
						 "note", json_text(note)));
}

static json_t *headline(const struct subject *subject)
{
	const struct measurement *measurement = subject->measurement;
	const struct sampling *sampling = &measurement->sampling;
	json_t *figures = json_array();
	g_autoptr(GString) note = g_string_new(NULL);
	if (!isnan(measurement->ns_per_op)) {
		g_string_printf(note, "over %s iteration%s%s",
				quantity_count(measurement->iterations).text,
				measurement->iterations == 1 ? "" : "s",
				measurement->is_command ? ", with start-up" : "");
		add_figure(figures, "Time per iteration",
			   quantity_duration(measurement->ns_per_op).text, note->str);
	}
	double off_cpu = grade_off_cpu_share(measurement);
	if (off_cpu > 0)
		add_figure(figures, "Off the CPU", quantity_percent(off_cpu).text,
			   grade_can_sample_waits(measurement) ? "see it with --sample wall"
							       : "not sampled");
	if (!isnan(measurement->allocations_per_op))
		add_figure(figures, "Allocations",
			   quantity_number(measurement->allocations_per_op).text, "per iteration");
	if (!isnan(measurement->bytes_per_op))
		add_figure(figures, "Bytes allocated",
			   quantity_number(measurement->bytes_per_op).text, "per iteration");
	if (!isnan(measurement->peak_rss_bytes))
		add_figure(figures, "Peak memory", quantity_size(measurement->peak_rss_bytes).text,
			   "resident");
	g_string_assign(note, sampling->event ? sampling->event : "");
	if (!isnan(sampling->frequency_hz))
		g_string_append_printf(note, " at %s Hz",
				       quantity_count(sampling->frequency_hz).text);
	if (sampling->unseen > 0)
		g_string_append(note, ", user space only");
	if (sampling->total_unit)
		add_figure(figures, "Total", subject_total(subject).text, note->str);
	if (sampling->samples || !sampling->is_foreign)
		add_figure(figures, "Samples",
			   quantity_count((double)subject->profile->samples).text, note->str);
	return figures;
}

static json_t *grade_to_json(const struct subject *subject)
{
	SCOPED(grade) struct grade *grade = grade_new(subject);
	json_t *findings = json_array();
	for (guint i = 0; i < grade->findings->len; i++) {
		const struct finding *finding = &g_array_index(grade->findings, struct finding, i);
		json_array_append_new(findings,
				      json_pack("{so so}", "seen", json_text(finding->seen),
						"remedy", json_text(finding->remedy)));
	}
	return json_pack("{ss so}", "level", grade_name(grade->level), "findings", findings);
}

static json_t *counters_to_json(const struct measurement *measurement)
{
	if (!measurement->counters->len)
		return json_null();
	g_autoptr(GString) text = g_string_new(NULL);
	stat_text_write(text, measurement);
	return json_text(text->str);
}

// All but the last column, for which the page has a link.
static json_t *site_cells(const struct table *table, guint row)
{
	json_t *cells = json_array();
	for (guint i = 0; table_text(table, row, i + 1); i++)
		json_array_append_new(cells,
				      row ? json_text(table_text(table, row, i))
					  : json_pack("{ss sb}", "heading",
						      table_text(table, row, i), "is_figure",
						      table_align_of(table, i) == TABLE_RIGHT));
	return cells;
}

static void add_sites(json_t *tables, const struct subject *subject, bool is_loop)
{
	SCOPED(site_table)
	struct site_table *made =
		site_table_new(subject, is_loop, (struct extent){ MOST_SITES, false });
	if (!made)
		return;
	json_t *rows = json_array();
	for (guint i = 0; i < made->shown; i++) {
		const struct site *site = &g_array_index(made->sites, struct site, i);
		struct function function =
			site->function ? *site->function : (struct function){ 0 };
		struct frame frame = site->frame ? *site->frame : (struct frame){ 0 };
		json_array_append_new(
			rows,
			json_pack("{so so so so sI sb}", "cells", site_cells(made->table, i + 1),
				  "name", json_text(function.name), "module",
				  json_text(function.module), "file", json_text(frame.file), "line",
				  (json_int_t)frame.line, "inlined", frame.inlined));
	}
	json_array_append_new(tables, json_pack("{ss so so}", "heading", made->heading, "columns",
						site_cells(made->table, 0), "rows", rows));
}

// Takes the text, which may be NULL.
static void add_breakdown(json_t *list, const char *label, char *text)
{
	if (text)
		json_array_append_new(list, json_sprintf("%s: %s.", label, text));
	g_free(text);
}

// What the text report has beyond the stacks.
static json_t *views_to_json(const struct subject *subject)
{
	const struct sampling *sampling = &subject->measurement->sampling;
	json_t *sites = json_array(), *breakdowns = json_array();
	add_sites(sites, subject, true);
	add_sites(sites, subject, false);
	add_breakdown(breakdowns, sampling->loop_thread ? "The loop" : "Threads",
		      breakdown_of_states(subject));
	add_breakdown(breakdowns, "Unfreed", breakdown_of_unfreed(sampling));
	add_breakdown(breakdowns, "The runtime", breakdown_of_heap_work(subject->profile));
	g_autofree char *missing = breakdown_of_missing_lines(subject);
	SCOPED(profile) struct profile *interpreted = interpreted_profile(subject->profile);
	return json_pack("{so so so so si ss sO? sO?}", "sites", sites, "breakdowns", breakdowns,
			 "missing_lines", json_text(missing), "interpreted",
			 interpreted ? profile_to_json(interpreted) : json_null(), "loop_thread",
			 sampling->loop_thread, "unit", subject_unit(subject), "timeline",
			 subject->timeline, "assembly", subject->assembly);
}

void html_write_profile(GString *out, const struct subject *subject, const json_t *sources)
{
	const struct measurement *measurement = subject->measurement;
	g_autoptr(GString) remarks = g_string_new(NULL);
	if (measurement->alias)
		g_string_append_printf(remarks, "%s is really %s. ", measurement->alias,
				       measurement->operation);
	if (grade_loop_looks_empty(measurement))
		g_string_append(remarks, "This is " GRADE_EMPTY_LOOP ".");
	json_t *data =
		json_pack("{so so so so so so so sO}", "figures", headline(subject), "remarks",
			  json_text(remarks->str), "grade", grade_to_json(subject), "counters",
			  counters_to_json(measurement), "host", html_page_host(subject->host),
			  "per_op", json_figure(subject_per_op(subject, subject->profile->weight)),
			  "stacks", profile_to_json(subject->profile), "sources", sources);
	json_object_update_new(data, views_to_json(subject));
	html_page_write(out, "profile", subject->title, data);
}
