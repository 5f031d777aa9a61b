#include "cli/placeholder.h"

#include "job/starter.h"
#include "live/dial.h"
#include "model/comparison.h"
#include "plan/git.h"
#include "probe/event.h"
#include "probe/process.h"

#include <string.h>

// Someone is waiting at the keyboard.
#define LUA_TIMEOUT "3s"

static void offer_words(struct offers *offers, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		offers_add(offers, words[i], NULL, false);
}

static void offer_split(struct offers *offers, const char *text, const char *separator)
{
	g_auto(GStrv) words = g_strsplit(text, separator, -1);
	offer_words(offers, (const char *const *)words, g_strv_length(words));
}

static void offer_metrics(struct offers *offers)
{
	offer_words(offers, metric_names, METRIC_COUNT);
}

static void offer_runtimes(struct offers *offers)
{
	offer_words(offers, runtime_names, RUNTIME_COUNT);
}

static void offer_languages(struct offers *offers)
{
	for (size_t i = 0; starter_at(i); i++)
		offers_add(offers, starter_at(i)->language, NULL, false);
}

static void offer_events(struct offers *offers)
{
	for (size_t i = 0; event_known_name(i); i++)
		offers_add(offers, event_known_name(i), NULL, false);
}

static void offer_counters(struct offers *offers)
{
	g_autoptr(GPtrArray) dials = g_ptr_array_new();
	error_free(dial_select(NULL, dials));
	dial_select_dotnet(dials);
	for (guint i = 0; i < dials->len; i++)
		offers_add(offers, ((const struct dial *)dials->pdata[i])->name, NULL, false);
}

static void offer_captures(struct offers *offers)
{
	offer_split(offers, "trace dump", " ");
}

static void offer_triggers(struct offers *offers)
{
	for (int kind = 0; kind < TRIGGER_GENERATION; kind++) {
		bool has_limit = kind < TRIGGER_FIGURES;
		g_autofree char *text =
			g_strconcat(trigger_names[kind], has_limit ? ">" : "", NULL);
		offers_add(offers, text, NULL, has_limit);
	}
	for (const char *generation = "012"; *generation; generation++) {
		g_autofree char *text =
			g_strdup_printf("%s%c>", trigger_names[TRIGGER_GENERATION], *generation);
		offers_add(offers, text, NULL, true);
	}
}

static void offer_processes(struct offers *offers)
{
	g_autoptr(GArray) pids = process_list();
	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		g_autofree char *text = g_strdup_printf("%d", pid);
		struct process_stat stat;
		if (pid != getpid() && process_stat_read(pid, &stat))
			offers_add(offers, text, stat.name, false);
	}
}

static void offer_revisions(struct offers *offers)
{
	g_autofree char *names = NULL;
	SCOPED(error)
	struct error *err = git_run(".", NULL, &names, "for-each-ref", "--format=%(refname:short)",
				    "refs/heads", "refs/tags", "refs/remotes", NULL);
	if (err)
		return;
	offers_add(offers, "HEAD", NULL, false);
	offer_split(offers, names, "\n");
}

static const struct {
	const char *placeholder;
	void (*offer)(struct offers *offers);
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
	{ "METRIC", offer_metrics, 0, false },
	{ "RUNTIME", offer_runtimes, 0, false },
	{ "LANGUAGE", offer_languages, 0, false },
	{ "PID", offer_processes, 0, false },
	{ "EVENT", offer_events, 0, false },
	{ "EVENTS", offer_events, 0, true },
	{ "COUNTERS", offer_counters, 0, true },
	{ "CAPTURES", offer_captures, 0, true },
	{ "TRIGGER", offer_triggers, 0, true },
};

static void offer_operation(struct offers *offers, const struct bench_case *one)
{
	offers_add(offers, one->operation, NULL, false);
}

static void offer_scenario(struct offers *offers, const struct bench_case *one)
{
	offers_add(offers, one->scenario, NULL, false);
}

static void offer_case(struct offers *offers, const struct bench_case *one)
{
	g_autofree char *name = case_name(one->operation, one->scenario);
	offers_add(offers, name, NULL, false);
}

static void offer_parameters(struct offers *offers, const struct bench_case *one)
{
	bool has_name = strchr(offers->typed, '=');
	for (size_t i = 0; i < one->param_count; i++) {
		g_autofree char *text = g_strconcat(one->params[i].name, "=",
						    has_name ? one->params[i].text : "", NULL);
		offers_add(offers, text, NULL, !has_name);
	}
}

static const struct {
	const char *placeholder;
	void (*offer)(struct offers *offers, const struct bench_case *one);
} declared[] = {
	{ "OPERATION", offer_operation },  { "SCENARIO", offer_scenario },
	{ "PATTERN", offer_case },	   { "NAME=VALUE", offer_parameters },
	{ "CONDITION", offer_parameters },
};

// Those of the operation that is to be profiled, once that has been typed; otherwise all.
static struct error *find_cases(const struct arguments *arguments, struct project **project,
				GPtrArray *cases)
{
	g_setenv("HOT_PATH_PROJECT_LUA_TIMEOUT", LUA_TIMEOUT, TRUE);
	g_autofree char *root = project_find_root(".");
	TRY(project_open(root, project));
	if (arguments->command != &profile_command || arguments->operand_count < 2)
		return project_select(*project, NULL, NULL, cases);
	return project_select(*project, (const char *[]){ arguments->operands[0], NULL }, NULL,
			      cases);
}

void placeholder_offer(struct offers *offers, const char *placeholder,
		       const struct arguments *arguments)
{
	for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
		if (!g_str_equal(placeholder, sets[i].placeholder))
			continue;
		const char *comma = strrchr(offers->typed, ',');
		if (sets[i].is_list && comma)
			offers->typed = comma + 1;
		offers->paths = sets[i].paths;
		if (sets[i].offer)
			sets[i].offer(offers);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(declared); i++) {
		if (!g_str_equal(placeholder, declared[i].placeholder))
			continue;
		SCOPED(project) struct project *project = NULL;
		g_autoptr(GPtrArray) cases = g_ptr_array_new();
		error_free(find_cases(arguments, &project, cases));
		for (guint j = 0; j < cases->len; j++)
			declared[i].offer(offers, cases->pdata[j]);
	}
}
