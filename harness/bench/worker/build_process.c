#include "bench/worker/build_process.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/group.h"
#include "base/guardian.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/text.h"
#include "bench/worker/build_lock.h"
#include "bench/worker/links.h"
#include "model/comparison.h"
#include "runtime/environment.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define BUILD_CFLAGS "-g -falign-functions=64 -ffunction-sections"
#define ADAPTERS_KEPT_S (30L * 24 * 3600)
#define LOOK_NS (50 * NS_PER_MS)

struct process {
	struct build *build;
	struct child child;
	int log;
	char *mark, *scratch;
	bool was_in_doubt, was_cut;

	char *progress;		    // the file in which an adapter says what it is listing
	struct timespec written_at; // as last seen
	uint64_t deadline_ns;
};

// ccache's direct mode trusts a list of the headers that a file read last time, so it misses a new
// one that hides an old one, and the patch to Google Benchmark's. The preprocessor's output has
// both. And an object from another folder would name that folder's sources in its debug
// information.
static char **make_ccache_exact(char **environment)
{
	static const char *const settings[][2] = {
		{ "CCACHE_NODIRECT", "CCACHE_DIRECT" },
		{ "CCACHE_NODEPEND", "CCACHE_DEPEND" },
		{ "CCACHE_HASHDIR", "CCACHE_NOHASHDIR" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
		environment = g_environ_setenv(environment, settings[i][0], "1", TRUE);
		environment = g_environ_unsetenv(environment, settings[i][1]);
	}
	return environment;
}

static char **build_environment(const struct program *program)
{
	g_autofree char *include = home_path("include");
	char **environment = environment_prepend(g_get_environ(), "CPATH", include);
	g_auto(GStrv) settings = environment_for(program, STAGE_BUILD);
	environment = make_ccache_exact(environment_apply(environment, settings));
	// A make that started the runner must not steer the worker's.
	environment = g_environ_unsetenv(environment, "MAKEFLAGS");
	environment = g_environ_unsetenv(environment, "MAKELEVEL");
	environment = links_record(build_lock_share(environment, program->root));
	if (program->is_of_suite)
		environment = g_environ_setenv(environment, "HOT_PATH_DRIVER",
					       driver_names[program->driver], TRUE);
	return g_environ_setenv(environment, "HOT_PATH_CFLAGS", BUILD_CFLAGS, FALSE);
}

static const char *line_of(const struct build *build)
{
	return build->adapter_line ?: build->program->build;
}

// A file in the cache that exists from the start of a build until that is known to have left
// nothing half written. NULL if there is no cache to use.
static char *mark_of(const struct build *build)
{
	SCOPED(error) struct error *no_cache = home_make_cache();
	g_autofree char *key = g_strconcat(build->program->root, "\n", line_of(build), NULL);
	g_autofree char *digest = text_digest(key, strlen(key));
	g_autofree char *name = g_strconcat("building-", digest, NULL);
	return no_cache ? NULL : home_cache_path(name);
}

// The builds of one run share *listings, a folder that is made when the first needs it.
static struct error *start(struct process *process, bool remakes_all, char **listings)
{
	const struct build *build = process->build;
	g_auto(GStrv) environment = build_environment(build->program);
	process->mark = mark_of(build);
	// What a killed build left half written is newer than its sources.
	process->was_in_doubt = process->mark && !access(process->mark, F_OK);
	if (process->mark)
		error_free(file_write(process->mark, NULL, 0));
	if (process->was_in_doubt || remakes_all)
		environment = g_environ_setenv(environment, "MAKEFLAGS", "B", TRUE);
	if (runtime_specs[runtime_of(build->program)]->build_leaves_temporary_files) {
		TRY(guardian_scratch_folder(&process->scratch));
		environment = g_environ_setenv(environment, "TMPDIR", process->scratch, TRUE);
	}
	if (build->adapter_line) {
		bool is_first = !*listings;
		if (is_first)
			TRY(guardian_scratch_folder(listings));
		process->progress =
			g_build_filename(*listings, is_first ? "first" : "second", NULL);
		environment =
			g_environ_setenv(environment, "HOT_PATH_PROGRESS", process->progress, TRUE);
		g_autofree char *cache = home_cache_folder("adapters", ADAPTERS_KEPT_S);
		environment = g_environ_setenv(environment, "HOT_PATH_CACHE", cache ?: "", TRUE);
		environment =
			g_environ_setenv(environment, "HOT_PATH_WANTED", build->wanted ?: "", TRUE);
		environment = g_environ_setenv(environment, "HOT_PATH_UNWANTED",
					       build->unwanted ?: "", TRUE);
	}
	struct child_spec spec = {
		.argv = (const char *[]){ "sh", "-c", line_of(build), NULL },
		.environment = (const char *const *)environment,
		.folder = build->program->root,
		.clears_up = true,
	};
	return child_start_logged(&spec, &process->child, &process->log);
}

static struct error *failed(const struct build *build, struct error *err)
{
	if (!err || interrupt_signal())
		return err;
	return error_hint(error_wrap(err, "%s: the build failed", build->program->origin),
			  "it ran in %s: %s", build->program->root, line_of(build));
}

// A build may rightly take any time, so there is no deadline until the listing has begun.
static struct error *check_listing(struct process *process)
{
	const struct build *build = process->build;
	struct stat status;
	if (!process->progress || stat(process->progress, &status))
		return NULL;
	if (status.st_mtim.tv_sec != process->written_at.tv_sec ||
	    status.st_mtim.tv_nsec != process->written_at.tv_nsec)
		process->deadline_ns = clock_now_ns() + build->listing_timeout_ns;
	process->written_at = status.st_mtim;
	if (clock_now_ns() < process->deadline_ns)
		return NULL;
	g_autofree char *written = file_peek("%s", process->progress);
	g_autofree char *name = text_printable(written && *written ? written : "the program");
	return error_hint(error_new(FAULT_MEASURE,
				    "%s: %s hung while the cases were being listed: timed out "
				    "after %s",
				    build->program->origin, name,
				    quantity_duration((double)build->listing_timeout_ns).text),
			  "if it is only slow, allow it longer with --timeout 10m");
}

// Reaps it, and sets its outcome, if it has ended or must be ended.
static void look_at(struct process *process, bool has_exited, const struct error *stop)
{
	struct child *child = &process->child;
	struct build *build = process->build;
	if (stop) {
		process->was_cut = !group_interrupt(child->pid);
		build->err = error_copy(stop);
	} else if (has_exited) {
		child_cleanup(child);
		// A shell exits with 128 and the signal that killed its program.
		process->was_cut = WIFSIGNALED(child->status) || WEXITSTATUS(child->status) > 128;
		build->err = failed(build, child_check_status(child, "sh", process->log));
	} else {
		build->err = check_listing(process);
	}
	if (build->err)
		child_cleanup(child);
}

static void finish(struct process *process)
{
	if (process->mark && !process->was_cut && !(process->build->err && process->was_in_doubt))
		unlink(process->mark);
	guardian_remove_path(process->scratch);
	fd_cleanup(&process->log);
	g_free(process->mark);
	g_free(process->scratch);
	g_free(process->progress);
}

void build_process_run(struct build *builds, size_t count, bool remakes_all)
{
	struct process processes[SIDES] = { 0 };
	g_autofree char *listings = NULL;
	for (size_t i = 0; i < count; i++) {
		processes[i] = (struct process){ .build = &builds[i], .log = -1 };
		builds[i].err = failed(&builds[i], start(&processes[i], remakes_all, &listings));
	}
	while (processes[BASE].child.pid || processes[HEAD].child.pid) {
		struct pollfd exits[SIDES];
		for (size_t i = 0; i < SIDES; i++) {
			const struct child *child = &processes[i].child;
			exits[i] = (struct pollfd){ child->pid ? child->exit_fd : -1, POLLIN, 0 };
		}
		SCOPED(error)
		struct error *stop = interrupt_poll(exits, SIDES, clock_now_ns() + LOOK_NS);
		for (size_t i = 0; i < SIDES; i++)
			if (processes[i].child.pid)
				look_at(&processes[i], exits[i].revents, stop);
	}
	for (size_t i = 0; i < count; i++)
		finish(&processes[i]);
	guardian_remove_path(listings);
}
