#include "bench/timing/relinked.h"

#include "base/file.h"
#include "base/text.h"
#include "bench/timing/own_code.h"
#include "bench/worker/links.h"

#include <string.h>

// The place among its words of the first such program that can be relinked, or else of the last;
// or -1. The caller frees its path.
static int find_program(const struct program *program, char **path)
{
	int place = -1;
	bool is_linked = program->runtime == RUNTIME_NATIVE || program->runtime == RUNTIME_GO;
	g_autofree char *record = NULL;
	for (int i = 0; is_linked && program->run[i] && !record; i++) {
		char *found = own_code_program(program->root, program->run[i]);
		if (!found)
			continue;
		g_free(*path);
		*path = found;
		place = i;
		record = links_find(found);
	}
	return place;
}

bool relinked_has_code(const struct launch *launch)
{
	g_autofree char *path = NULL;
	return find_program(launch->bench_case->program, &path) >= 0;
}

// It lies beside the worker's log, and so lasts as long as the comparison.
static char *folder_of(const struct launch *launch, const char *program, unsigned seed)
{
	g_autofree char *scratch = g_path_get_dirname(launch->log_path);
	g_autofree char *digest = text_digest(program, strlen(program));
	return g_strdup_printf("%s/%s-%04u", scratch, digest, seed);
}

static struct error *relink(const char *path, unsigned seed, const char *folder, bool is_needed)
{
	g_autofree char *record = links_find(path);
	g_autofree char *output = g_build_filename(folder, basename(path), NULL);
	if (!record && is_needed)
		return error_new(
			FAULT_MEASURE,
			"the build was not seen to link %s with GCC, Clang or Go 1.23 or later",
			basename(path));
	return record ? error_wrap(links_relink(record, seed, output), "%s could not be relinked",
				   basename(path))
		      : NULL;
}

static struct error *relink_all(const struct program *program, const char *path, unsigned seed,
				const char *folder)
{
	g_autofree char *output = g_build_filename(folder, basename(path), NULL);
	if (!access(output, F_OK))
		return NULL;
	TRY(folder_make(folder));
	g_autoptr(GPtrArray) libraries = own_code_libraries(program->root, path);
	for (guint i = 0; i < libraries->len; i++)
		TRY(relink(libraries->pdata[i], seed, folder, false));
	return relink(path, seed, folder, true);
}

struct error *relinked_open(const struct launch *launch, unsigned seed, struct relinked *relinked)
{
	const struct program *program = launch->bench_case->program;
	g_autofree char *path = NULL;
	int place = find_program(program, &path);
	if (place < 0)
		return error_new(FAULT_MEASURE, "one side's program is not its project's own");
	g_autofree char *folder = folder_of(launch, path, seed);
	TRY(relink_all(program, path, seed, folder));

	*relinked = (struct relinked){ .bench_case = *launch->bench_case,
				       .program = *program,
				       .run = g_strdupv((char **)program->run) };
	g_free(relinked->run[place]);
	relinked->run[place] = g_build_filename(folder, basename(path), NULL);
	relinked->program.run = (const char *const *)relinked->run;
	relinked->bench_case.program = &relinked->program;
	relinked->launch = launch_new(&relinked->bench_case, launch->input, launch->log_path,
				      launch->timeout_ns);
	return NULL;
}

void relinked_cleanup(struct relinked *relinked)
{
	g_clear_pointer(&relinked->launch, launch_free);
	g_clear_pointer(&relinked->run, g_strfreev);
}
