#include "run/build.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/guardian.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "run/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

static char **build_environment(const struct program *program)
{
	g_autofree char *include = home_path("include");
	const char *usual = g_getenv("CPATH");
	g_autofree char *cpath = g_strjoin(":", include, usual && *usual ? usual : NULL, NULL);
	char **environment = g_environ_setenv(g_get_environ(), "CPATH", cpath, TRUE);
	g_auto(GStrv) settings = environment_for(program, STAGE_BUILD);
	environment = environment_apply(environment, settings);
	// A make that started the runner must not steer the worker's.
	environment = g_environ_unsetenv(environment, "MAKEFLAGS");
	environment = g_environ_unsetenv(environment, "MAKELEVEL");
	return g_environ_setenv(environment, "HOT_PATH_CFLAGS", BUILD_CFLAGS, FALSE);
}

struct error *build_program(struct project *project, const struct program *program)
{
	TRY(runtime_check(program));
	TRY(project_prepare_root(project, program));
	if (!program->build)
		return NULL;

	SCOPED(fd) int lock = open(program->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	while (flock(lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		TRY(interrupt_poll(NULL, 0, clock_now_ns() + 20 * NS_PER_MS));

	g_auto(GStrv) environment = build_environment(program);
	// The SDK leaves folders in its temporary folder.
	g_autofree char *scratch = NULL;
	if (runtime_of(program) == RUNTIME_DOTNET) {
		TRY(guardian_scratch_folder(&scratch));
		environment = g_environ_setenv(environment, "TMPDIR", scratch, TRUE);
	}
	struct child_spec spec = {
		.argv = (const char *[]){ "sh", "-c", program->build, NULL },
		.environment = (const char *const *)environment,
		.folder = program->root,
	};
	struct error *err = child_run(&spec, NULL);
	guardian_remove_path(scratch);
	if (!err || interrupt_signal())
		return err;
	return error_hint(error_wrap(err, "%s: the build failed", program->origin),
			  "it ran in %s: %s", program->root, program->build);
}
