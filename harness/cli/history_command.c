#include "base/atomic_file.h"
#include "bench/history/history_job.h"
#include "cli/common/matrix_options.h"
#include "cli/common/output.h"
#include "cli/common/publish.h"
#include "report/html/html.h"
#include "report/text/history_text.h"
#include "store/history_json.h"

#define DEFAULT_FOLDER "results"

static struct error *write_page(const char *path, const struct history *history)
{
	g_autoptr(GString) page = g_string_new(NULL);
	html_write_history(page, history);
	return error_wrap(atomic_file_replace(path, page), "--html");
}

static struct error *run(const struct arguments *arguments)
{
	enum metric metric;
	unsigned metrics;
	TRY(matrix_option_metrics(arguments, &metric, &metrics));
	if (metrics != METRIC_BIT(metric))
		return error_hint(error_new(FAULT_INPUT, "--metric: a history shows one metric"),
				  "run it once for each");
	TRY(publish_check(arguments));
	// Only the settings are read, so that a broken scenario file does not hide the past.
	g_autofree char *root = project_find_root(".");
	struct settings settings;
	TRY(settings_load(root, &settings));
	TRY(arguments_apply(arguments, &settings));

	g_autofree char *usual = g_build_filename(root ? root : "", DEFAULT_FOLDER, NULL);
	const char *folder =
		arguments->operand_count ? arguments->operands[0] : output_short_path(usual);
	SCOPED(history)
	struct history *history = history_new(folder, metric, settings.compare.threshold);
	TRY(history_job_run(history));
	if (arguments_value(arguments, "html"))
		TRY(write_page(arguments_value(arguments, "html"), history));

	if (arguments_value(arguments, "json")) {
		json_auto_t *document = history_to_json(history);
		return output_json(document);
	}
	g_autoptr(GString) text = g_string_new(NULL);
	history_text_write(text, history);
	return output_text(text);
}

static const struct option_spec options[] = {
	{ "metric", 0, "METRIC", "time, instructions, allocations, bytes or memory", NULL, false },
	{ "threshold", 0, "PERCENT", "Leave out smaller steps (2%)", "compare.threshold", false },
	{ "html", 0, "FILE", "Write one web page, with a plot for each case", NULL, false },
	{ 0 },
};

const struct command history_command = {
	.name = "history",
	.summary = "Find and plot the steps in a folder of saved results",
	.operands = "[FOLDER]",
	.most = 1,
	.examples = "history\n"
		    "history nightly --threshold 5%\n"
		    "history --metric allocations",
	.notes = "FOLDER holds files from bench --save, and is the project's results/ by default.",
	.options = options,
	.run = run,
};
