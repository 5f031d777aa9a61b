#include "base/quantity.h"
#include "report/html/html.h"
#include "report/html/html_page.h"
#include "report/text/grade.h"
#include "report/text/stat_text.h"
#include "store/json.h"
#include "store/profile_json.h"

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
			   "waits are not sampled");
	if (!isnan(measurement->allocations_per_op))
		add_figure(figures, "Allocations",
			   quantity_number(measurement->allocations_per_op).text, "per iteration");
	if (!isnan(measurement->peak_rss_bytes))
		add_figure(figures, "Peak memory", quantity_size(measurement->peak_rss_bytes).text,
			   "resident");
	g_string_assign(note, sampling->event ? sampling->event : "");
	if (!isnan(sampling->frequency_hz))
		g_string_append_printf(note, " at %s Hz",
				       quantity_count(sampling->frequency_hz).text);
	if (sampling->unseen > 0)
		g_string_append(note, ", user space only");
	add_figure(figures, "Samples", quantity_count((double)subject->profile->samples).text,
		   note->str);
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

void html_write_profile(GString *out, const struct subject *subject, const json_t *sources)
{
	const struct measurement *measurement = subject->measurement;
	g_autoptr(GString) remarks = g_string_new(NULL);
	if (measurement->alias)
		g_string_append_printf(remarks, "%s is really %s. ", measurement->alias,
				       measurement->operation);
	if (grade_loop_looks_empty(measurement))
		g_string_append(remarks, "This is " GRADE_EMPTY_LOOP ".");
	json_t *data = json_pack("{so so so so so so so sO}", "figures", headline(subject),
				 "remarks", json_text(remarks->str), "grade",
				 grade_to_json(subject), "counters", counters_to_json(measurement),
				 "host", html_page_host(subject->host), "sampled_ns_per_op",
				 json_figure(subject_per_op(subject, subject->profile->weight)),
				 "stacks", profile_to_json(subject->profile), "sources", sources);
	json_object_set(data, "timeline", subject->timeline ? subject->timeline : json_null());
	html_page_write(out, "profile", subject->title, data);
}
