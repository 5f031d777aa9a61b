#include "base/text.h"
#include "bench/init/init_job.h"
#include "bench/init/source_tree.h"
#include "bench/init/suite_guess.h"
#include "bench/init/suite_trial.h"
#include "bench/project/selection.h"
#include "cli/common/arguments.h"
#include "cli/common/output.h"
#include "config/source.h"
#include "report/text/progress.h"
#include "report/text/table.h"
#include "store/json.h"
#include "store/result.h"

static const char *const action_names[] = {
	[INIT_WROTE] = "wrote",
	[INIT_EXTENDED] = "extended",
	[INIT_KEPT] = "kept",
};

// Says in `text` what it chose, unless the user did. A project with cases gets no starter unasked.
static struct error *choose(const char *language, const struct starter **starter,
			    struct suite_trial *suites, GString *text)
{
	if (language)
		return error_wrap(starter_find(language, starter), "--language");
	g_auto(GStrv) scenario_files = source_scenario_files(".");
	if (*scenario_files) {
		g_string_append(text, "There are scenario files already. To add a worker, give "
				      "--language.\n\n");
		return NULL;
	}
	g_autoptr(GPtrArray) paths = source_tree_list();
	g_autoptr(GArray) guesses = NULL;
	progress_show("Looking for benchmarks");
	TRY(suite_guess_all(paths, &guesses));
	TRY(suite_trial_run(guesses, suites));
	if (suites->lua) {
		g_autofree char *frameworks = selection_list(suites->frameworks);
		g_string_append_printf(
			text,
			"Found benchmarks for %s, and listed %u case%s. To add a worker "
			"of your own, give --language.\n\n",
			frameworks, suites->cases, suites->cases == 1 ? "" : "s");
		return NULL;
	}
	unsigned files;
	*starter = starter_guess(paths, &files);
	g_string_append_printf(text, "Language: %s, %s. To choose, give --language.\n\n",
			       (*starter)->language,
			       files ? "like most source files here" : "the default");
	return NULL;
}

// It runs from where init was typed.
static char *next_command(const struct arguments *arguments, const struct starter *starter,
			  const struct init_outcome *outcome)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_strv_builder_add(words, arguments->argv[0]);
	if (arguments_value(arguments, "directory"))
		g_strv_builder_add_many(words, "-C", arguments_value(arguments, "directory"), NULL);
	if (starter && outcome->has_case)
		g_strv_builder_add_many(words, starter->operation, STARTER_SCENARIO, NULL);
	else
		g_strv_builder_add(words, "list");
	g_auto(GStrv) argv = g_strv_builder_end(words);
	return text_command_line((const char *const *)argv);
}

static json_t *to_json(const struct starter *starter, const struct init_outcome *outcome,
		       const char *next)
{
	json_t *files = json_array(), *warnings = json_array();
	for (guint i = 0; i < outcome->files->len; i++) {
		const struct init_file *file = &g_array_index(outcome->files, struct init_file, i);
		json_array_append_new(files, json_pack("{so ss}", "path", json_text(file->path),
						       "action", action_names[file->action]));
	}
	for (guint i = 0; i < outcome->warnings->len; i++)
		json_array_append_new(warnings, json_text(outcome->warnings->pdata[i]));
	return json_pack("{si ss? so so so}", "format", RESULT_FORMAT, "language",
			 starter ? starter->language : NULL, "files", files, "warnings", warnings,
			 "next", json_text(next));
}

static void write_outcome(GString *text, const struct init_outcome *outcome, const char *next)
{
	SCOPED(table) struct table *table = table_new();
	for (int i = 0; i < 3; i++)
		table_column(table, "", TABLE_LEFT);
	for (guint i = 0; i < outcome->files->len; i++) {
		const struct init_file *file = &g_array_index(outcome->files, struct init_file, i);
		table_cell(table, "%s", action_names[file->action]);
		table_cell(table, "%s", file->path);
		table_cell(table, "%s", file->purpose);
	}
	table_write(text, table, "");
	if (outcome->lacks_runner)
		g_string_append(text, "\nThe workflow needs the runner's source as a git submodule "
				      "in " INIT_SUBMODULE ":\nits first lines say how.\n");
	g_string_append_printf(text, "\nNext:\n  %s\n", next);
}

static struct error *run(const struct arguments *arguments)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct starter *starter = NULL;
	SCOPED(suite_trial) struct suite_trial suites = { 0 };
	TRY(choose(arguments_value(arguments, "language"), &starter, &suites, text));
	SCOPED(init_outcome) struct init_outcome outcome = { 0 };
	TRY(init_job_run(starter, suites.lua, &outcome));
	if (suites.warnings)
		g_ptr_array_extend_and_steal(outcome.warnings, g_steal_pointer(&suites.warnings));
	for (guint i = 0; i < outcome.warnings->len; i++)
		output_warning("%s", (const char *)outcome.warnings->pdata[i]);

	g_autofree char *next = next_command(arguments, starter, &outcome);
	if (arguments_value(arguments, "json")) {
		json_auto_t *document = to_json(starter, &outcome, next);
		return output_json(document);
	}
	write_outcome(text, &outcome, next);
	return output_text(text);
}

const struct command init_command = {
	.name = "init",
	.summary = "Start a project here: its benchmarks, settings and a CI gate",
	.operands = "",
	.examples = "init\n"
		    "init --language python",
	.notes = "It replaces no file, and only appends to .gitignore. Run it again to add a "
		 "language.\n"
		 "By default it builds and declares the benchmarks that you have. If there are "
		 "none, "
		 "it writes a worker in the language of most source files here.",
	.options =
		(const struct option_spec[]){
			{ "language", 0, "LANGUAGE", "c, c++, dotnet, fsharp, node, jvm or python",
			  NULL, false },
			{ 0 },
		},
	.run = run,
};
