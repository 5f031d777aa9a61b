#include "bench/worker/build.h"

#include "base/child.h"
#include "base/file.h"
#include "base/guardian.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "bench/worker/build_lock.h"
#include "runtime/environment.h"

#include <string.h>

static char **build_environment(const struct program *program)
{
	g_autofree char *include = home_path("include");
	char **environment = environment_prepend(g_get_environ(), "CPATH", include);
	g_auto(GStrv) settings = environment_for(program, STAGE_BUILD);
	environment = environment_apply(environment, settings);
	// A make that started the runner must not steer the worker's.
	environment = g_environ_unsetenv(environment, "MAKEFLAGS");
	environment = g_environ_unsetenv(environment, "MAKELEVEL");
	environment = build_lock_share(environment, program->root);
	return g_environ_setenv(environment, "HOT_PATH_CFLAGS", BUILD_CFLAGS, FALSE);
}

// A file in the cache that exists from the start of a build until that is known to have left
// nothing half written. NULL if there is no cache to use.
static char *mark_of(const struct program *program)
{
	SCOPED(error) struct error *no_cache = home_make_cache();
	g_autofree char *key = g_strconcat(program->root, "\n", program->build, NULL);
	g_autofree char *digest = text_digest(key, strlen(key));
	g_autofree char *name = g_strconcat("building-", digest, NULL);
	return no_cache ? NULL : home_cache_path(name);
}

struct error *build_run(struct project *project, const struct program *program)
{
	TRY(runtime_check(program));
	TRY(project_prepare_root(project, program));
	if (!program->build)
		return NULL;

	SCOPED(fd) int lock = -1;
	TRY(build_lock_to_build(program->root, &lock));
	g_auto(GStrv) environment = build_environment(program);
	g_autofree char *mark = mark_of(program);
	// What a killed build left half written is newer than its sources.
	bool is_in_doubt = mark && !access(mark, F_OK);
	if (mark)
		error_free(file_write(mark, NULL, 0));
	if (is_in_doubt)
		environment = g_environ_setenv(environment, "MAKEFLAGS", "B", TRUE);
	g_autofree char *scratch = NULL;
	if (runtime_specs[runtime_of(program)]->build_leaves_temporary_files) {
		TRY(guardian_scratch_folder(&scratch));
		environment = g_environ_setenv(environment, "TMPDIR", scratch, TRUE);
	}
	struct child_spec spec = {
		.argv = (const char *[]){ "sh", "-c", program->build, NULL },
		.environment = (const char *const *)environment,
		.folder = program->root,
		.clears_up = true,
	};
	bool was_cut;
	struct error *err = child_run_to_end(&spec, &was_cut);
	if (mark && !was_cut && !(err && is_in_doubt))
		unlink(mark);
	guardian_remove_path(scratch);
	if (!err || interrupt_signal())
		return err;
	return error_hint(error_wrap(err, "%s: the build failed", program->origin),
			  "it ran in %s: %s", program->root, program->build);
}

struct error *build_program(struct project *project, const struct program *program)
{
	if (program->is_of_suite || project_has_built(project, program))
		return NULL;
	TRY(build_run(project, program));
	project_note_built(project, program);
	return NULL;
}
