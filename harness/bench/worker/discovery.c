#include "bench/worker/discovery.h"

#include "base/file.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "bench/project/listing.h"
#include "bench/worker/build.h"
#include "report/text/progress.h"

#include <string.h>

#define MOST_PROBLEM_SIZE (1 << 20)
#define MOST_WANTED_SIZE (32 << 10)

// An adapter that gives up leaves the cause on one line of a file, and the remedy on the next.
static struct error *explain(const struct suite *suite, struct error *failed)
{
	g_autofree char *folder = listing_folder(suite);
	g_autofree char *path = g_build_filename(suite->program->root, folder, "problem", NULL);
	g_autofree char *problem = NULL;
	error_free(file_read_text(path, MOST_PROBLEM_SIZE, &problem));
	unlink(path);
	g_auto(GStrv) lines = g_strsplit(problem ? problem : "", "\n", 3);
	if (g_strv_length(lines) < 2 || interrupt_signal())
		return failed;
	struct error *err = error_new(FAULT_MEASURE, "%s: %s%s", suite->program->origin, lines[0],
				      strchrnul(failed->message, '\n'));
	error_free(failed);
	return error_hint(err, "%s", lines[1]);
}

static const char *adapter_line(const struct suite *suite)
{
	g_autofree char *adapters = home_path("adapters");
	g_autofree char *script = g_build_filename(adapters, suite->framework, "discover.sh", NULL);
	g_autofree char *folder = listing_folder(suite);
	const char *build = suite->program->build;
	g_autofree char *head =
		text_command_line((const char *[]){ script, folder, build ? build : "", NULL });
	g_autofree char *words = text_command_line(suite->program->run);
	g_autofree char *line = g_strjoin(" ", "exec", head, words, NULL);
	return text_intern(line);
}

// The pattern without the suite's name; NULL if a wildcard stands for some of that.
static const char *after_name(const struct suite *suite, const char *pattern)
{
	size_t length = strlen(suite->name);
	if (!length)
		return pattern;
	return !strncmp(pattern, suite->name, length) && pattern[length] == '.'
		       ? pattern + length + 1
		       : NULL;
}

// No two suites have one operation.
static bool could_match(const struct project *project, const struct suite *suite,
			const char *pattern)
{
	g_autofree char *operation = g_strndup(pattern, strcspn(pattern, "/"));
	g_autofree char *prefix = g_strconcat(suite->name, *suite->name ? "." : "", NULL);
	return !project_program(project, operation) && case_could_start(pattern, prefix);
}

// A line for each operation that the patterns may need, or for the start of some and a star. "*" is
// all of them, and "" none.
static const char *wanted_of(const struct project *project, const struct suite *suite,
			     const char *const *patterns)
{
	g_autoptr(GString) lines = g_string_new(patterns && *patterns ? "" : "*");
	for (; patterns && *patterns; patterns++) {
		if (!could_match(project, suite, *patterns))
			continue;
		const char *rest = after_name(suite, *patterns) ?: "*";
		int length = (int)strcspn(rest, "/*?[\\");
		bool is_whole = !rest[length] || rest[length] == '/';
		if ((!length && !is_whole) || lines->len > MOST_WANTED_SIZE)
			return "*";
		g_string_append_printf(lines, "%.*s%s\n", length, rest, is_whole ? "" : "*");
	}
	return text_intern(lines->str);
}

// Likewise, the operations whose cases are all excluded.
static const char *unwanted_of(const struct suite *suite)
{
	g_autoptr(GString) lines = g_string_new(NULL);
	for (const char *const *pattern = suite->exclude; *pattern; pattern++) {
		const char *rest = after_name(suite, *pattern) ?: *pattern;
		size_t length = strcspn(rest, "/*?[\\");
		const char *end = rest + length;
		if (!length && !strcmp(end, "*"))
			return "*";
		if ((!*end || !strcmp(end, "*") || !strcmp(end, "/*")) &&
		    lines->len < MOST_WANTED_SIZE)
			g_string_append_printf(lines, "%.*s\n", (int)length + (*end == '*'), rest);
	}
	return text_intern(lines->str);
}

// Sets up the build of the next wanted suite from *index on, and gives that suite or NULL.
static const struct suite *next_wanted(struct project *project, const char *const *patterns,
				       guint *index, struct build *build)
{
	for (const struct suite *suite; project && (suite = project_suite(project, *index));) {
		++*index;
		const char *wanted = wanted_of(project, suite, patterns);
		const char *unwanted = unwanted_of(suite);
		if (!*wanted)
			continue;
		if (!strcmp(unwanted, "*")) {
			project_add_broken(project, suite, error_skip("all of it is excluded"));
			continue;
		}
		*build = (struct build){ project, suite->program, adapter_line(suite),
					 .wanted = strcmp(wanted, "*") ? wanted : NULL,
					 .unwanted = unwanted };
		return suite;
	}
	return NULL;
}

static void note_builds(const struct suite *const suites[SIDES])
{
	const char *noted = NULL;
	for (enum side side = BASE; side < SIDES; side++) {
		if (!suites[side] || !g_strcmp0(suites[side]->program->origin, noted))
			continue;
		noted = suites[side]->program->origin;
		progress_note("Building the %s suite of %s, to find its cases",
			      suites[side]->framework, noted);
	}
}

// Takes over the build's error. A mistake in the declarations stops everything.
static struct error *add_cases(const struct suite *suite, const struct build *build)
{
	if (!suite)
		return NULL;
	struct error *err = build->err ? explain(suite, build->err)
				       : project_add_listed(build->project, suite, build->wanted);
	if (!err || err->fault == FAULT_INPUT || interrupt_signal())
		return err;
	project_add_broken(build->project, suite, err);
	return NULL;
}

// The error of the first broken part, if the patterns need such parts alone.
static struct error *check_any_case(struct project *project, const char *const *patterns)
{
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	if (project && project_suite(project, 0))
		error_free(project_select(project, patterns, NULL, cases));
	for (guint i = 0; i < cases->len; i++)
		if (!((struct bench_case *)cases->pdata[i])->program->broken)
			return NULL;
	return cases->len ? error_copy(((struct bench_case *)cases->pdata[0])->program->broken)
			  : NULL;
}

struct error *discovery_run_sides(struct project *const projects[SIDES],
				  const char *const *patterns, uint64_t timeout_ns,
				  enum side *at_fault)
{
	for (guint indexes[SIDES] = { 0 };;) {
		const struct suite *suites[SIDES];
		struct build builds[SIDES] = { 0 };
		for (enum side side = BASE; side < SIDES; side++) {
			suites[side] = next_wanted(projects[side], patterns, &indexes[side],
						   &builds[side]);
			builds[side].listing_timeout_ns = timeout_ns;
		}
		if (!suites[BASE] && !suites[HEAD])
			break;
		note_builds(suites);
		build_run_sides(builds);
		struct error *of_base = add_cases(suites[BASE], &builds[BASE]);
		struct error *of_head = add_cases(suites[HEAD], &builds[HEAD]);
		*at_fault = of_base ? BASE : HEAD;
		if (of_base)
			error_free(of_head);
		TRY(of_base ?: of_head);
	}
	// A change that mends all of BASE is still compared, so that it can be accepted.
	*at_fault = projects[HEAD] ? HEAD : BASE;
	return check_any_case(projects[*at_fault], patterns);
}

struct error *discovery_run(struct project *project, const char *const *patterns)
{
	return discovery_run_sides((struct project *[SIDES]){ project }, patterns,
				   project_settings(project)->run.timeout_ns, &(enum side){ BASE });
}
