#include "cli/completion/placeholder.h"

#include "bench/init/starter.h"
#include "bench/project/git.h"
#include "live/monitor/monitor_counter.h"
#include "model/comparison.h"
#include "probe/event.h"
#include "probe/process.h"

#include <string.h>

// Someone is waiting at the keyboard.
#define LUA_TIMEOUT "3s"

static void offer_words(struct candidates *candidates, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		candidates_add(candidates, words[i], NULL, false);
}

static void offer_split(struct candidates *candidates, const char *text, const char *separator)
{
	g_auto(GStrv) words = g_strsplit(text, separator, -1);
	offer_words(candidates, (const char *const *)words, g_strv_length(words));
}

static void offer_metrics(struct candidates *candidates)
{
	offer_words(candidates, metric_names, METRIC_COUNT);
}

static void offer_schedules(struct candidates *candidates)
{
	offer_words(candidates, schedule_names + SCHEDULE_AUTO, SCHEDULE_COUNT - SCHEDULE_AUTO);
}

static void offer_clocks(struct candidates *candidates)
{
	offer_words(candidates, sample_clock_names, SAMPLE_CLOCKS);
}

static void offer_kinds(struct candidates *candidates)
{
	offer_words(candidates, profile_kind_names, PROFILE_KINDS);
}

static void offer_runtimes(struct candidates *candidates)
{
	offer_words(candidates, runtime_names, RUNTIME_COUNT);
}

static void offer_languages(struct candidates *candidates)
{
	for (size_t i = 0; starter_at(i); i++)
		candidates_add(candidates, starter_at(i)->language, NULL, false);
}

static void offer_events(struct candidates *candidates)
{
	for (size_t i = 0; event_known_name(i); i++)
		candidates_add(candidates, event_known_name(i), NULL, false);
}

static void offer_counters(struct candidates *candidates)
{
	g_autoptr(GPtrArray) columns = g_ptr_array_new();
	error_free(monitor_counter_select(NULL, columns));
	monitor_counter_select_dotnet(columns);
	for (guint i = 0; i < columns->len; i++)
		candidates_add(candidates,
			       ((const struct monitor_counter *)columns->pdata[i])->name, NULL,
			       false);
}

static void offer_captures(struct candidates *candidates)
{
	offer_split(candidates, "trace dump", " ");
}

static void offer_triggers(struct candidates *candidates)
{
	for (int kind = 0; kind < TRIGGER_GENERATION; kind++) {
		bool has_limit = kind < TRIGGER_FIGURES;
		g_autofree char *text =
			g_strconcat(trigger_names[kind], has_limit ? ">" : "", NULL);
		candidates_add(candidates, text, NULL, has_limit);
	}
	for (const char *generation = "012"; *generation; generation++) {
		g_autofree char *text =
			g_strdup_printf("%s%c>", trigger_names[TRIGGER_GENERATION], *generation);
		candidates_add(candidates, text, NULL, true);
	}
}

static void offer_processes(struct candidates *candidates)
{
	g_autoptr(GArray) pids = process_list();
	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		g_autofree char *text = g_strdup_printf("%d", pid);
		struct process_stat stat;
		if (pid != getpid() && process_stat_read(pid, &stat))
			candidates_add(candidates, text, stat.name, false);
	}
}

static void offer_revisions(struct candidates *candidates)
{
	g_autofree char *names = NULL;
	SCOPED(error)
	struct error *err = git_run(".", NULL, &names, "for-each-ref", "--format=%(refname:short)",
				    "refs/heads", "refs/tags", "refs/remotes", NULL);
	if (err)
		return;
	candidates_add(candidates, "HEAD", NULL, false);
	offer_split(candidates, names, "\n");
}

static const struct {
	const char *placeholder;
	void (*offer)(struct candidates *candidates);
	unsigned paths;
	bool is_list; // separated by commas
} sets[] = {
	{ "FILE", NULL, OFFER_FILES, false },
	{ "PATH", NULL, OFFER_FILES, false },
	{ "TRACE", NULL, OFFER_FILES, false },
	{ "FOLDER", NULL, OFFER_FOLDERS, false },
	{ "COMMAND", NULL, OFFER_PROGRAMS, false },
	{ "BASE", offer_revisions, OFFER_FILES, false },
	{ "HEAD", offer_revisions, OFFER_FILES, false },
	{ "GOOD", offer_revisions, 0, false },
	{ "BAD", offer_revisions, 0, false },
	{ "METRIC", offer_metrics, 0, false },
	{ "METRICS", offer_metrics, 0, true },
	{ "SCHEDULE", offer_schedules, 0, false },
	{ "CLOCK", offer_clocks, 0, false },
	{ "KIND", offer_kinds, 0, false },
	{ "RUNTIME", offer_runtimes, 0, false },
	{ "LANGUAGE", offer_languages, 0, false },
	{ "PID", offer_processes, 0, false },
	{ "EVENT", offer_events, 0, false },
	{ "EVENTS", offer_events, 0, true },
	{ "COUNTERS", offer_counters, 0, true },
	{ "CAPTURES", offer_captures, 0, true },
	{ "TRIGGER", offer_triggers, 0, true },
};

static void offer_operation(struct candidates *candidates, const struct bench_case *one)
{
	candidates_add(candidates, one->operation, NULL, false);
}

static void offer_scenario(struct candidates *candidates, const struct bench_case *one)
{
	candidates_add(candidates, one->scenario, NULL, false);
}

static void offer_case(struct candidates *candidates, const struct bench_case *one)
{
	g_autofree char *name = case_name(one->operation, one->scenario);
	candidates_add(candidates, name, NULL, false);
}

static void offer_parameters(struct candidates *candidates, const struct bench_case *one)
{
	bool has_name = strchr(candidates->typed, '=');
	for (size_t i = 0; i < one->param_count; i++) {
		g_autofree char *text = g_strconcat(one->params[i].name, "=",
						    has_name ? one->params[i].text : "", NULL);
		candidates_add(candidates, text, NULL, !has_name);
	}
}

static const struct {
	const char *placeholder;
	void (*offer)(struct candidates *candidates, const struct bench_case *one);
} declared[] = {
	{ "OPERATION", offer_operation },  { "SCENARIO", offer_scenario },
	{ "PATTERN", offer_case },	   { "NAME=VALUE", offer_parameters },
	{ "CONDITION", offer_parameters }, { "CASE", offer_case },
};

// Those of the operation that is to be profiled, once that has been typed; otherwise all.
static struct error *find_cases(const struct arguments *arguments, struct project **project,
				GPtrArray *cases)
{
	g_setenv("HOT_PATH_PROJECT_LUA_TIMEOUT", LUA_TIMEOUT, TRUE);
	g_autofree char *root = project_find_root(".");
	TRY(project_open(root, project));
	// A suite offers the cases that it had when it was last built.
	const struct suite *suite;
	for (guint i = 0; (suite = project_suite(*project, i)); i++)
		error_free(project_add_listed(*project, suite, false));
	if (arguments->command != &profile_command || arguments->operand_count < 2)
		return project_select(*project, NULL, NULL, cases);
	return project_select(*project, (const char *[]){ arguments->operands[0], NULL }, NULL,
			      cases);
}

void placeholder_offer(struct candidates *candidates, const char *placeholder,
		       const struct arguments *arguments)
{
	for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
		if (!g_str_equal(placeholder, sets[i].placeholder))
			continue;
		const char *comma = strrchr(candidates->typed, ',');
		if (sets[i].is_list && comma)
			candidates->typed = comma + 1;
		candidates->paths = sets[i].paths;
		if (sets[i].offer)
			sets[i].offer(candidates);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(declared); i++) {
		if (!g_str_equal(placeholder, declared[i].placeholder))
			continue;
		SCOPED(project) struct project *project = NULL;
		g_autoptr(GPtrArray) cases = g_ptr_array_new();
		error_free(find_cases(arguments, &project, cases));
		for (guint j = 0; j < cases->len; j++)
			declared[i].offer(candidates, cases->pdata[j]);
	}
}
