#include "base/clock.h"
#include "base/quantity.h"
#include "base/text.h"
#include "bench/doctor/doctor.h"
#include "cli/common/arguments.h"
#include "cli/common/output.h"
#include "report/text/width.h"
#include "store/host_json.h"
#include "store/json.h"
#include "store/result.h"

#define USUAL_BUDGET_NS (2 * NS_PER_S)

static const char *const statuses[] = {
	[CHECK_OK] = "ok",
	[CHECK_WARNING] = "warning",
	[CHECK_UNKNOWN] = "unknown",
};

static json_t *to_json(const struct doctor_report *report)
{
	json_t *checks = json_array();
	for (guint i = 0; i < report->checks->len; i++) {
		const struct check *one = &g_array_index(report->checks, struct check, i);
		json_array_append_new(checks, json_pack("{ss ss so so}", "name", one->name,
							"status", statuses[one->status], "detail",
							json_text(one->detail), "fix",
							json_text(one->fix)));
	}
	json_t *comparison = json_pack("{so so so si}", "change", json_figure(report->change.value),
				       "low", json_figure(report->change.low), "high",
				       json_figure(report->change.high), "pairs", report->pairs);
	return json_pack("{si so so so so}", "format", RESULT_FORMAT, "checks", checks,
			 "resolution", json_figure(report->resolution), "comparison", comparison,
			 "host", host_to_json(&report->host));
}

static void write_check(GString *out, const struct check *check)
{
	g_autofree char *lead = g_strdup_printf("%-9s%-12s", statuses[check->status], check->name);
	g_autofree char *detail = text_printable(check->detail);
	width_wrap(out, lead, detail);
	// On one line, so that it can be pasted.
	if (check->fix)
		g_string_append_printf(out, "%21sfix: %s\n", "", check->fix);
}

static struct error *run(const struct arguments *arguments)
{
	uint64_t budget_ns = USUAL_BUDGET_NS;
	const char *budget = arguments_value(arguments, "budget");
	if (budget)
		TRY(error_wrap(quantity_parse_duration(budget, &budget_ns), "--budget"));
	SCOPED(doctor_report) struct doctor_report report = { 0 };
	TRY(doctor_run(budget_ns, &report));
	if (arguments_value(arguments, "json")) {
		json_auto_t *document = to_json(&report);
		return output_json(document);
	}
	g_autoptr(GString) text = g_string_new(NULL);
	for (guint i = 0; i < report.checks->len; i++)
		write_check(text, &g_array_index(report.checks, struct check, i));
	return output_text(text);
}

static const struct option_spec options[] = {
	{ "budget", 0, "TIME", "How long to compare identical code (2s)", NULL, false },
	{ 0 },
};

const struct command doctor_command = {
	.name = "doctor",
	.summary = "Check what this host allows, and how noisy it is",
	.operands = "",
	.examples = "doctor\n"
		    "doctor --budget 10s --json",
	.notes = "It changes no setting, and exits 0 whatever it finds.",
	.options = options,
	.run = run,
};
