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

static bool could_match(const struct project *project, const struct suite *suite,
			const char *pattern)
{
	g_autofree char *operation = g_strndup(pattern, strcspn(pattern, "/"));
	const struct program *declared = project_program(project, operation);
	if (declared && !declared->is_of_suite)
		return false;
	g_autofree char *prefix = g_strconcat(suite->name, *suite->name ? "." : "", NULL);
	return !strncmp(pattern, prefix, MIN(strlen(prefix), strcspn(pattern, "*?[\\")));
}

static bool is_wanted(const struct project *project, const struct suite *suite,
		      const char *const *patterns)
{
	bool is_any = !patterns || !*patterns;
	for (; !is_any && *patterns; patterns++)
		is_any = could_match(project, suite, *patterns);
	return is_any;
}

// The next one from *index on, or NULL.
static const struct suite *next_wanted(const struct project *project, const char *const *patterns,
				       guint *index)
{
	for (const struct suite *suite; project && (suite = project_suite(project, *index));) {
		++*index;
		if (is_wanted(project, suite, patterns))
			return suite;
	}
	return NULL;
}

// Takes over the build's error.
static struct error *add_cases(const struct suite *suite, const struct build *build)
{
	if (!suite)
		return NULL;
	return build->err ? explain(suite, build->err) : project_add_listed(build->project, suite);
}

struct error *discovery_run_sides(struct project *const projects[SIDES],
				  const char *const *patterns, uint64_t timeout_ns,
				  enum side *at_fault)
{
	for (guint indexes[SIDES] = { 0 };;) {
		const struct suite *suites[SIDES];
		struct build builds[SIDES] = { 0 };
		for (enum side side = BASE; side < SIDES; side++) {
			const struct suite *suite =
				next_wanted(projects[side], patterns, &indexes[side]);
			suites[side] = suite;
			if (!suite)
				continue;
			progress_note("Building the %s suite of %s, to find its cases",
				      suite->framework, suite->program->origin);
			builds[side] = (struct build){ .project = projects[side],
						       .program = suite->program,
						       .adapter_line = adapter_line(suite),
						       .listing_timeout_ns = timeout_ns };
		}
		if (!suites[BASE] && !suites[HEAD])
			return NULL;
		build_run_sides(builds);
		struct error *of_base = add_cases(suites[BASE], &builds[BASE]);
		struct error *of_head = add_cases(suites[HEAD], &builds[HEAD]);
		*at_fault = of_base ? BASE : HEAD;
		if (of_base)
			error_free(of_head);
		TRY(of_base ?: of_head);
	}
}

struct error *discovery_run(struct project *project, const char *const *patterns)
{
	return discovery_run_sides((struct project *[SIDES]){ project }, patterns,
				   project_settings(project)->run.timeout_ns, &(enum side){ BASE });
}
