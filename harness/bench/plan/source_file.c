#include "bench/plan/source_file.h"

#include "base/file.h"
#include "base/pattern.h"

#include <string.h>

#define LARGEST_SOURCE (64 << 20)
// Of their lines. Half is also what git asks of a file that was renamed.
#define SHARED_IN_LIKE_FOLDERS 0.5
#define SHARED_ELSEWHERE 0.9

bool source_file_is_code(const char *path)
{
	return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
	       (pattern_fits("\\.(pyc?|[cm]?[jt]sx?|node|wasm|jar|class|dll|so[.0-9]*|lua|rb|pl|pm|"
			     "php|sh|awk|tcl|jl|R)$",
			     path) ||
		g_file_test(path, G_FILE_TEST_IS_EXECUTABLE));
}

const char *source_file_name(const char *path, const char *top)
{
	const char *name = basename(path), *first = path + (top ? strlen(top) : 0) + 1;
	while (name > first) {
		g_autofree char *folder = g_strndup(path, name - path - 1);
		if (!folder_holds(folder, "__init__.py"))
			break;
		name -= strlen(basename(folder)) + 1;
	}
	return name;
}

// The set of those that are not blank.
static GHashTable *lines_of(const char *path)
{
	GHashTable *lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *text = NULL;
	size_t size = 0;
	error_free(file_read(path, LARGEST_SOURCE, &text, &size));
	if (text && strlen(text) < size)
		g_hash_table_add(lines, g_compute_checksum_for_data(G_CHECKSUM_SHA1,
								    (const guchar *)text, size));
	else
		for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
			if (*g_strstrip(line))
				g_hash_table_add(lines, g_strdup(line));
	return lines;
}

bool source_file_has_copy(const char *path, const char *other)
{
	g_autoptr(GHashTable) ours = lines_of(path), theirs = lines_of(other);
	g_autofree char *folder = g_path_get_dirname(path), *its = g_path_get_dirname(other);
	bool is_in_like_folder = g_str_equal(basename(folder), basename(its));
	double shared = 0, all = g_hash_table_size(ours) + g_hash_table_size(theirs);
	if (!all)
		return is_in_like_folder && g_file_test(path, G_FILE_TEST_IS_REGULAR);
	GHashTableIter each;
	g_hash_table_iter_init(&each, ours);
	for (void *line; g_hash_table_iter_next(&each, &line, NULL);)
		shared += 2 * g_hash_table_contains(theirs, line);
	return shared >= all * (is_in_like_folder ? SHARED_IN_LIKE_FOLDERS : SHARED_ELSEWHERE);
}

// Where no longer name has it as its end. With `ends`, a NUL must follow it.
static bool holds(GBytes *binary, const char *text, bool ends)
{
	size_t size, length = strlen(text) + ends;
	const char *start = g_bytes_get_data(binary, &size);
	for (const char *at = start; size && (at = memmem(at, start + size - at, text, length));
	     at++)
		if (at == start || !(g_ascii_isalnum(at[-1]) || at[-1] == '_' || at[-1] == '-'))
			return true;
	return false;
}

bool source_file_is_named_in(GBytes *binary, const char *inside)
{
	return strchr(basename(inside), '.') && holds(binary, basename(inside), false);
}

bool source_file_is_placed_in(GBytes *binary, const char *top, const char *inside)
{
	g_autofree char *path = g_build_filename(top, inside, NULL);
	if (holds(binary, path, true))
		return true;
	// Or the folder that the compiler ran in, and a path from there.
	bool is_named = holds(binary, basename(inside), true);
	for (char *slash; is_named && (slash = strrchr(path + strlen(top), '/'));) {
		*slash = '\0';
		if (holds(binary, path, true))
			return true;
	}
	return false;
}
