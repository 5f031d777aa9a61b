#include "bench/init/init_job.h"

#include "base/file.h"
#include "base/home.h"
#include "base/text.h"
#include "bench/init/additions.h"
#include "bench/init/suite_trial.h"
#include "bench/project/catalog.h"
#include "bench/project/git.h"
#include "bench/project/project.h"
#include "config/source.h"

#include <string.h>
#include <sys/stat.h>

#define MOST_TEXT_SIZE (64 << 20)
#define IGNORE_FILE ".gitignore"
#define IGNORE_RULE ".artifacts/"
#define IGNORE_RULE_PATTERN "^(/|\\*\\*/)?\\.artifacts(/\\*{0,2})? *\\r?$"
#define EDITOR_FILE ".luarc.json"
#define EDITOR_LINK ".artifacts/lua"

struct init {
	struct additions additions;
	struct init_outcome *outcome;
};

static void init_cleanup(struct init *init)
{
	additions_cleanup(&init->additions);
}

static G_GNUC_PRINTF(2, 3) void warn(struct init *init, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_ptr_array_add(init->outcome->warnings, g_strdup_vprintf(format, args));
	va_end(args);
}

static void note(struct init *init, const char *path, enum init_action action, const char *purpose)
{
	struct init_file file = { text_intern(path), action, purpose };
	g_array_append_val(init->outcome->files, file);
}

static bool is_taken(const char *path)
{
	struct stat status;
	return !lstat(path, &status);
}

// NULL unless it is a text file.
static char *text_of(const char *path)
{
	char *text = NULL;
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		error_free(file_read_text(path, MOST_TEXT_SIZE, &text));
	return text;
}

static bool is_taken_by_another(const char *path, const char *ours)
{
	g_autofree char *text = text_of(path);
	return is_taken(path) && g_strcmp0(text, ours) != 0;
}

static struct error *offer(struct init *init, const char *path, const char *text,
			   const char *purpose)
{
	bool is_kept = is_taken(path);
	note(init, path, is_kept ? INIT_KEPT : INIT_WROTE, purpose);
	if (is_kept && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		warn(init, "%s is a broken link, or not a file: move it away, and run init again",
		     path);
	return is_kept ? NULL : additions_file(&init->additions, path, text);
}

// The scenario file and the sources only work as a set, so ours never join another's.
static struct error *add_worker(struct init *init, const struct starter *starter)
{
	g_autofree char *cases = g_build_filename("scenarios", starter->cases, NULL);
	g_autofree char *text = starter_cases_text(starter);
	bool is_edited = is_taken_by_another(cases, text);
	for (const char *const *name = starter->sources; *name; name++) {
		g_autofree char *path = g_build_filename("scenarios", *name, NULL);
		if (!is_taken(cases) && is_taken_by_another(path, starter_template(*name)))
			return error_hint(
				error_new(FAULT_INPUT, "the starter needs the name %s", path),
				"rename yours, or declare it with worker { } in a scenario file");
		if (!is_edited || is_taken(path))
			TRY(offer(init, path, starter_template(*name),
				  name == starter->sources ? "the code to measure"
							   : "its project"));
	}
	return offer(init, cases, text, "how to run it, and on what");
}

static struct error *add_settings(struct init *init, bool wants_default)
{
	g_autoptr(GString) text = g_string_new(starter_template(SOURCE_SETTINGS));
	if (!wants_default)
		g_string_replace(text, "default_scenario", "; default_scenario", 1);
	g_autofree char *theirs = source_settings_path(".");
	return offer(init, theirs ? basename(theirs) : SOURCE_SETTINGS, text->str, "settings");
}

static struct error *add_ignore_rule(struct init *init)
{
	static const char purpose[] = "keeps builds and profiles out of git";
	if (!is_taken(IGNORE_FILE))
		return offer(init, IGNORE_FILE, IGNORE_RULE "\n", purpose);
	g_autofree char *text = text_of(IGNORE_FILE);
	if (!text || g_file_test(IGNORE_FILE, G_FILE_TEST_IS_SYMLINK)) {
		warn(init, "git cannot use " IGNORE_FILE " unless it is plain UTF-8 text, and no "
			   "link: make it so, and add the line " IGNORE_RULE);
	} else if (!g_regex_match_simple(IGNORE_RULE_PATTERN, text, G_REGEX_MULTILINE | G_REGEX_RAW,
					 0)) {
		const char *newline = strstr(text, "\r\n") ? "\r\n" : "\n";
		bool is_ended = !*text || g_str_has_suffix(text, "\n");
		g_autofree char *rule =
			g_strconcat(is_ended ? "" : newline, IGNORE_RULE, newline, NULL);
		note(init, IGNORE_FILE, INIT_EXTENDED, purpose);
		return additions_extend(&init->additions, IGNORE_FILE, rule);
	}
	note(init, IGNORE_FILE, INIT_KEPT, purpose);
	return NULL;
}

static bool names_folder(const char *settings, const char *folder)
{
	g_autofree char *whole = g_strdup_printf("\"%s\"", folder);
	if (strstr(settings, whole) || !g_str_has_prefix(folder, g_get_home_dir()))
		return strstr(settings, whole) != NULL;
	g_autofree char *from_home = g_strdup_printf("\"~%s\"", folder + strlen(g_get_home_dir()));
	return strstr(settings, from_home) != NULL;
}

// The file is the same on every machine. It names the usual prefixes, and for any other a link
// that git ignores.
static struct error *add_editor_settings(struct init *init)
{
	const char *ours = starter_template("luarc.json");
	// Ours would take the place of the other.
	const char *path = is_taken(EDITOR_FILE "c") ? EDITOR_FILE "c" : EDITOR_FILE;
	TRY(offer(init, path, ours, "completion and checks in lua-language-server"));
	g_autofree char *text = text_of(path), *annotations = home_path("lua");
	if (!text || names_folder(text, annotations))
		return NULL;
	if (!strstr(text, EDITOR_LINK))
		warn(init, "for completion, add \"%s\" to workspace.library in %s", annotations,
		     path);
	else if (!is_taken(EDITOR_LINK))
		return additions_link(&init->additions, EDITOR_LINK, annotations);
	else if (!g_file_test(EDITOR_LINK, G_FILE_TEST_IS_DIR))
		warn(init, EDITOR_LINK " leads nowhere: remove it, and run init again");
	return NULL;
}

static bool git_ignores(const char *path)
{
	SCOPED(error)
	struct error *err = git_run(".", NULL, NULL, "check-ignore", "--quiet", "--", path, NULL);
	return !err;
}

// Gives "" outside a repository, and in a folder that it will never hold.
static char *ask_repository(const char *question)
{
	char *answer = NULL;
	SCOPED(error) struct error *err = git_run(".", NULL, &answer, "rev-parse", question, NULL);
	if (!err && !git_ignores("."))
		return answer;
	g_free(answer);
	return g_strdup("");
}

static char **declared_frameworks(void)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	SCOPED(project) struct project *project = NULL;
	error_free(project_open(".", &project));
	for (guint i = 0; project && project_suite(project, i); i++)
		g_strv_builder_add(names, project_suite(project, i)->framework);
	return g_strv_builder_end(names);
}

// GitHub reads workflows only at the repository's top, where each project needs a name of its own.
static struct error *add_workflow(struct init *init)
{
	g_autofree char *up = ask_repository("--show-cdup");
	g_autofree char *inside = ask_repository("--show-prefix");
	if (*inside)
		*strrchr(inside, '/') = '\0';
	g_autofree char *action = g_strconcat(up, INIT_SUBMODULE "/action.yml", NULL);
	bool lacks_runner;
	g_auto(GStrv) frameworks = declared_frameworks();
	g_autofree char *text =
		workflow_text(*inside ? inside : ".", (const char *const *)frameworks,
			      is_taken(action), &lacks_runner);
	g_autofree char *path = g_strconcat(up, ".github/workflows/hot-path", *inside ? "-" : "",
					    g_strdelimit(inside, "/ \n", '-'), ".yml", NULL);
	init->outcome->lacks_runner = lacks_runner && !is_taken(path);
	return offer(init, path, text, "the gate on pull requests");
}

static void warn_of_ignored(struct init *init)
{
	GArray *files = init->outcome->files;
	if (git_ignores("."))
		return;
	for (guint i = 0; i < files->len; i++) {
		const struct init_file *file = &g_array_index(files, struct init_file, i);
		if (file->action == INIT_WROTE && git_ignores(file->path))
			warn(init, "git ignores %s: commit it with git add --force", file->path);
	}
}

// What was kept may be at odds with what was added.
static void try_project(struct init *init, const struct starter *starter)
{
	SCOPED(project) struct project *project = NULL;
	SCOPED(error) struct error *err = project_open(".", &project);
	if (err) {
		warn(init, "the project does not load: %s", err->message);
	} else if (starter) {
		const struct bench_case *found;
		err = project_find_case(project, starter->operation, STARTER_SCENARIO, NULL,
					&found);
		init->outcome->has_case = !err;
	}
}

static struct error *add_all(struct init *init, const struct starter *starter, const char *suites)
{
	// A default of ours would change what the commands of an older project run.
	bool is_new = !project_is_root(".");
	g_autofree char *outer = project_find_root(".");
	if (is_new && outer)
		warn(init, "this folder is now a project of its own, inside the one at %s", outer);
	if (starter)
		TRY(add_worker(init, starter));
	if (suites)
		TRY(offer(init, SUITES_FILE, suites, "how to build and run your benchmarks"));
	TRY(add_settings(init, is_new && !suites));
	TRY(add_ignore_rule(init));
	TRY(add_editor_settings(init));
	return add_workflow(init);
}

struct error *init_job_run(const struct starter *starter, const char *suites,
			   struct init_outcome *outcome)
{
	outcome->files = g_array_new(FALSE, FALSE, sizeof(struct init_file));
	outcome->warnings = g_ptr_array_new_with_free_func(g_free);
	SCOPED(init) struct init init = { .outcome = outcome };
	TRY(error_wrap(add_all(&init, starter, suites), "nothing was changed"));
	additions_keep(&init.additions);
	warn_of_ignored(&init);
	try_project(&init, starter);
	return NULL;
}

void init_outcome_cleanup(struct init_outcome *outcome)
{
	g_clear_pointer(&outcome->files, g_array_unref);
	g_clear_pointer(&outcome->warnings, g_ptr_array_unref);
}
