#include "bench/opinion/own_suite.h"

#include "base/file.h"
#include "base/home.h"
#include "base/secret.h"
#include "base/text.h"
#include "bench/passes/digest.h"

#include <string.h>

#define KEPT_S (7L * 24 * 3600)
// The timeout is for one case. So many of them are sure to take less, run briefly.
#define CASES_IN_A_TIMEOUT 20

void own_suite_open(struct own_suite *suite, struct project *project, struct build_cache *builds,
		    const struct bench_case *member)
{
	*suite = (struct own_suite){ project, builds, g_ptr_array_new() };
	g_autoptr(GPtrArray) all = g_ptr_array_new();
	error_free(project_select_listed(project, NULL, all));
	for (guint i = 0; i < all->len; i++) {
		const struct program *program = ((struct bench_case *)all->pdata[i])->program;
		if (program->own.run && program->origin == member->program->origin &&
		    g_strv_equal(program->own.run, member->program->own.run))
			g_ptr_array_add(suite->cases, all->pdata[i]);
	}
}

void own_suite_cleanup(struct own_suite *suite)
{
	g_clear_pointer(&suite->cases, g_ptr_array_unref);
}

struct program own_suite_program(const struct own_suite *suite, const char *reason,
				 const char *company)
{
	const struct bench_case *any = suite->cases->pdata[0];
	struct program program = program_for_framework(any->program, reason, company);
	program.skip = NULL;
	return program;
}

// NULL if there is no cache.
static char *kept_path(const struct launch *launch, const char *build)
{
	g_autofree char *folder = build ? home_cache_folder("opinions", KEPT_S) : NULL;
	if (!folder)
		return NULL;
	const struct program *program = launch->bench_case->program;
	g_autofree char *run = text_command_line(program->run);
	g_autofree char *key = g_strdup_printf("%s\n%s\n%d %a\n%s", build, run, program->cpus,
					       launch->own_ns, program->own.company);
	g_autofree char *digest = text_digest(key, strlen(key));
	return g_build_filename(folder, digest, NULL);
}

// A benchmark may report any text, and CI keeps the cache.
static bool has_secret(const char *report)
{
	g_autofree char *masked = secret_mask(g_strdup(report));
	return strcmp(masked, report) != 0;
}

struct error *own_suite_run(const struct own_suite *suite, const char *names, double each_ns,
			    const char *build, GHashTable **results)
{
	struct bench_case whole = *(const struct bench_case *)suite->cases->pdata[0];
	g_autofree char *company = g_strchomp(g_strdup(names));
	struct program program = own_suite_program(suite, "", company);
	program.own.name = "";
	whole.program = &program;
	SCOPED(launch) struct launch *launch = NULL;
	TRY(build_cache_launch(suite->builds, suite->project, suite->project, &whole, &launch));
	launch->own_ns = each_ns;
	launch->timeout_ns *= 1 + suite->cases->len / CASES_IN_A_TIMEOUT;

	g_autofree char *kept = kept_path(launch, build), *path = launch_report_path(launch);
	SCOPED(error) struct error *not_kept = kept ? own_report_read(kept, results) : NULL;
	if (kept && !not_kept)
		return NULL;
	TRY(digest_try(launch));
	TRY(own_report_read(path, results));
	g_autofree char *report = NULL;
	if (kept && g_file_get_contents(path, &report, NULL, NULL) && !has_secret(report))
		g_file_set_contents_full(kept, report, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
					 NULL);
	return NULL;
}
