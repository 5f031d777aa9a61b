#include "base/clock.h"
#include "base/guardian.h"
#include "base/quantity.h"
#include "cli/common/arguments.h"
#include "cli/common/output.h"
#include "report/text/usage_text.h"
#include "store/bundle.h"
#include "store/json.h"
#include "store/result.h"
#include "trace/usage_builder.h"

#define USUAL_LEAST_CPU_NS (100 * NS_PER_MS)

static struct error *load(const char *path, struct usage **usage)
{
	g_autofree char *unpacked = NULL;
	if (bundle_is_one(path)) {
		TRY(guardian_scratch_folder(&unpacked));
		TRY(bundle_unpack(path, unpacked));
		path = unpacked;
	}
	g_autofree char *inside = g_build_filename(path, "perf.data", NULL);
	return usage_build(g_file_test(inside, G_FILE_TEST_EXISTS) ? inside : path, usage);
}

// --cpi adds up whatever ran, unless it is told otherwise.
static struct error *read_least_cpu(const struct arguments *arguments, uint64_t *least_ns)
{
	const char *text = arguments_value(arguments, "min-cpu");
	*least_ns = text || arguments_value(arguments, "cpi") ? 0 : USUAL_LEAST_CPU_NS;
	if (!text || g_regex_match_simple("^0+(\\.0+)? ?([mu]?s)?$", text, 0, 0))
		return NULL;
	return error_wrap(quantity_parse_duration(text, least_ns), "--min-cpu");
}

static bool has_counts(const struct usage *usage, int counter)
{
	for (guint i = 0; counter >= 0 && i < usage->rows->len; i++)
		if (usage_row(usage, i)->counters[counter] > 0)
			return true;
	return false;
}

static struct error *check_cpi(const struct usage *usage, const char *path)
{
	bool cycles = has_counts(usage, usage->cycles),
	     instructions = has_counts(usage, usage->instructions);
	if (cycles && instructions)
		return NULL;
	const char *missing = cycles ? "instructions" : "cycles";
	return error_hint(error_new(FAULT_MEASURE, "%s has no %s%s, so there is no CPI", path,
				    missing, cycles || instructions ? "" : " and no instructions"),
			  "record both, on a machine with hardware counters; profile-hot-path "
			  "doctor says if this is one");
}

static json_t *row_to_json(const struct usage *usage, const struct usage_row *row, bool with_cpi)
{
	json_t *counters = json_object();
	for (guint i = 0; i < usage->counters->len; i++) {
		g_autofree char *name = g_utf8_make_valid(usage->counters->pdata[i], -1);
		json_object_set_new(counters, name, json_figure(row->counters[i]));
	}
	json_t *object = json_pack("{so so so so so}", "name", json_text(row->name), "pid",
				   row->pid ? json_integer(row->pid) : json_null(), "cpu_seconds",
				   json_figure(row->cpu_ns / 1e9), "context_switches",
				   json_figure(row->context_switches), "counters", counters);
	if (with_cpi) {
		double cpi = row->counters[usage->cycles] / row->counters[usage->instructions];
		json_object_set_new(object, "cpi", json_figure(cpi > 0 ? cpi : NAN));
	}
	return object;
}

static json_t *to_json(const struct usage *usage, bool with_cpi)
{
	json_t *rows = json_array();
	for (guint i = 0; i < usage->rows->len; i++)
		json_array_append_new(rows, row_to_json(usage, usage_row(usage, i), with_cpi));
	return json_pack("{si so sI so}", "format", RESULT_FORMAT, "processes", rows, "lost",
			 (json_int_t)usage->lost, "partial", json_text(usage->partial));
}

static struct error *run(const struct arguments *arguments)
{
	const char *path = arguments->operands[0];
	bool with_cpi = arguments_value(arguments, "cpi");
	uint64_t least_ns;
	TRY(read_least_cpu(arguments, &least_ns));
	SCOPED(usage) struct usage *usage = NULL;
	TRY(load(path, &usage));
	if (usage->lost)
		output_warning("%s events were lost, so the figures are too low",
			       quantity_count((double)usage->lost).text);
	if (usage->lacks_kernel_time && !with_cpi)
		output_warning("CPU time leaves out the kernel, since the trace has only samples "
			       "of user space; record context switches too");
	if (usage->partial)
		output_warning("the trace is partial: %s", usage->partial);
	if (with_cpi)
		TRY(check_cpi(usage, path));
	(with_cpi ? usage_group_by_name : usage_sort_busiest_first)(usage);
	guint dropped = usage_drop_under(usage, (double)least_ns);

	if (arguments_value(arguments, "json")) {
		json_auto_t *document = to_json(usage, with_cpi);
		return output_json(document);
	}
	g_autoptr(GString) text = g_string_new(NULL);
	(with_cpi ? usage_text_write_cpi : usage_text_write)(text, usage);
	if (dropped && !with_cpi)
		g_string_append_printf(text, "%u more used under %s; --min-cpu 0 shows all.\n",
				       dropped, quantity_duration((double)least_ns).text);
	return output_text(text);
}

const struct command summary_command = {
	.name = "summary",
	.summary = "Add up a trace's CPU time, context switches and counters by process",
	.operands = "TRACE",
	.fewest = 1,
	.most = 1,
	.examples = "summary perf.data\n"
		    "summary perf.data --cpi",
	.notes = "A TRACE is an artifact folder, a bundle or any perf.data.",
	.options =
		(const struct option_spec[]){
			{ "cpi", 0, NULL, "Cycles per instruction, by process name", NULL, false },
			{ "min-cpu", 0, "TIME",
			  "Hide processes that used less CPU (100ms; none with --cpi)", NULL,
			  false },
			{ 0 },
		},
	.run = run,
};
