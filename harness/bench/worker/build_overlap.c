#include "bench/worker/build_overlap.h"

#include "base/file.h"
#include "base/home.h"
#include "base/pattern.h"

#include <stdlib.h>
#include <string.h>

#define LARGEST_SCRIPT (1 << 20)
#define TOP_FILES "Makefile makefile GNUmakefile CMakeLists.txt .cargo/config.toml"
#define SCRIPT_NAME "(^|/)[^./]+$|\\.(sh|bash|py|mk|cmake)$"
// The home folder, a temporary one, or an absolute path that is not the system's.
// A flag for a Windows compiler, such as /W4, is none.
#define SHARED_PATH                                                                                \
	"~/|\\$(ENV)?[({]?(HOME|TMPDIR|TMP|TEMP|RUNNER_TEMP|XDG_\\w+|GITHUB_WORKSPACE)\\b|"        \
	"(^|[\\s=:>]|\\s-\\w)['\"]?/(?!(usr|s?bin|lib\\w*|etc|proc|sys|opt|dev(?!/shm))\\b)"       \
	"(tmp\\b|[\\w.-]+/)"

static bool names_shared_path(const char *text, bool are_neighbours)
{
	return pattern_fits(SHARED_PATH, text) || (are_neighbours && strstr(text, "../"));
}

static bool script_names_shared_path(const char *path, bool are_neighbours)
{
	g_autofree char *text = NULL;
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		error_free(file_read_text(path, LARGEST_SCRIPT, &text));
	g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", 0);
	for (char **line = lines; *line; line++)
		if (*g_strchug(*line) != '#' && names_shared_path(*line, are_neighbours))
			return true;
	return false;
}

static bool reaches_out(const struct program *program, bool are_neighbours)
{
	if (!program->build)
		return false;
	if (names_shared_path(program->build, are_neighbours))
		return true;
	g_auto(GStrv) words = g_strsplit_set(program->build, " \t\n;&|()'\"", 0);
	g_auto(GStrv) tops = g_strsplit(TOP_FILES, " ", 0);
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	for (char **word = words; *word; word++)
		if (pattern_fits(SCRIPT_NAME, *word))
			g_ptr_array_add(names, *word);
	for (char **top = tops; *top; top++)
		g_ptr_array_add(names, *top);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(program->root, names->pdata[i], NULL);
		if (script_names_shared_path(path, are_neighbours))
			return true;
	}
	return false;
}

bool build_overlap_is_likely(const struct program *one, const struct program *other)
{
	g_autofree char *first = realpath(one->root, NULL), *second = realpath(other->root, NULL);
	if (!first || !second || !strcmp(first, second) || path_below(first, second) ||
	    path_below(second, first) || g_getenv("CARGO_TARGET_DIR"))
		return true;
	// What lies above a project in a checkout is that checkout's own.
	g_autofree char *cache = home_cache_path("checkouts"), *checkouts = realpath(cache, NULL);
	bool are_neighbours =
		!checkouts || (!path_below(first, checkouts) && !path_below(second, checkouts));
	return reaches_out(one, are_neighbours) || reaches_out(other, are_neighbours);
}
