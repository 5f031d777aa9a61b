#include "bench/plan/foreign_code.h"

#include "base/file.h"
#include "bench/passes/digest.h"
#include "bench/plan/open_watch.h"

#include <string.h>
#include <unistd.h>

#define MOST_FOLDERS 4000
#define LARGEST_FILE (256 << 20)
// inotify does not say who opened a file, and an editor or an indexer may have.
#define CONFIRMING_RUNS 2

struct foreign_watch {
	char *own, *other;
	struct open_watch *opens; // in `other`
};

// Only the folders that the side has too can hold a second copy of its code.
static void watch_tree(struct foreign_watch *watch)
{
	static const char *const skipped[] = { ".git", ".artifacts", "node_modules", NULL };
	g_autoptr(GPtrArray) queue = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(queue, g_strdup(""));
	for (guint next = 0; next < MIN(queue->len, MOST_FOLDERS); next++) {
		const char *inside = queue->pdata[next];
		g_autofree char *bytecode = g_build_filename(inside, "__pycache__", NULL);
		g_autofree char *own = g_build_filename(watch->own, inside, NULL);
		open_watch_add(watch->opens, inside);
		open_watch_add(watch->opens, bytecode);
		g_autoptr(GPtrArray) names = folder_list(own);
		for (guint i = 0; i < names->len; i++) {
			g_autofree char *path = g_build_filename(own, names->pdata[i], NULL);
			if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
			    !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
			    !g_strv_contains(skipped, names->pdata[i]))
				g_ptr_array_add(queue,
						g_build_filename(inside, names->pdata[i], NULL));
		}
	}
}

struct foreign_watch *foreign_watch_start(const struct comparison_side sides[SIDES], enum side side)
{
	const struct checkout *checkout = sides[side].checkout;
	const char *own = checkout ? checkout_top(checkout) : sides[side].root;
	const char *other = checkout ? checkout_origin(checkout) : sides[side_other(side)].root;
	struct open_watch *opens =
		own && other && strcmp(own, other) != 0 ? open_watch_new(other) : NULL;
	if (!opens)
		return NULL;
	struct foreign_watch *watch = g_new(struct foreign_watch, 1);
	*watch = (struct foreign_watch){ g_strdup(own), g_strdup(other), opens };
	watch_tree(watch);
	return watch;
}

void foreign_watch_close(struct foreign_watch *watch)
{
	if (!watch)
		return;
	g_free(watch->own);
	g_free(watch->other);
	open_watch_close(watch->opens);
	g_free(watch);
}

static GBytes *contents(const char *path)
{
	char *data;
	size_t size;
	SCOPED(error) struct error *err = file_read(path, LARGEST_FILE, &data, &size);
	return err ? NULL : g_bytes_new_take(data, size);
}

// Both sides may rightly read one data file.
static bool is_other_code(const struct foreign_watch *watch, const char *inside)
{
	g_autofree char *own = g_build_filename(watch->own, inside, NULL);
	g_autofree char *other = g_build_filename(watch->other, inside, NULL);
	bool is_code = g_regex_match_simple(
		"\\.(py|[cm]?[jt]s|node|wasm|jar|class|dll|so[.0-9]*|lua|rb|pl|pm|php|sh)$", inside,
		G_REGEX_RAW, 0);
	if (!g_file_test(own, G_FILE_TEST_IS_REGULAR) || (!is_code && access(own, X_OK)))
		return false;
	g_autoptr(GBytes) ours = contents(own), theirs = contents(other);
	return ours && theirs && !g_bytes_equal(ours, theirs);
}

static char *first_other_code(const struct foreign_watch *watch)
{
	g_autoptr(GHashTable) opened = open_watch_read(watch->opens);
	g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(opened), (GCompareFunc)strcmp);
	for (const GList *path = paths; path; path = path->next)
		if (is_other_code(watch, path->data))
			return g_strdup(path->data);
	return NULL;
}

struct error *foreign_watch_check(struct foreign_watch *watch, const struct launch *launch)
{
	g_autofree char *inside = watch ? first_other_code(watch) : NULL;
	for (int run = 0; inside && run < CONFIRMING_RUNS; run++) {
		// Comparing the files has opened them too.
		g_hash_table_unref(open_watch_read(watch->opens));
		TRY(digest_try(launch));
		g_free(inside);
		inside = first_other_code(watch);
	}
	if (!inside)
		return NULL;
	return error_hint(
		error_new(FAULT_MEASURE, "it loads %s/%s, and not its own %s, which differs",
			  watch->other, inside, inside),
		"load the project by a relative path, such as run = { \"env\", \"PYTHONPATH=src\", "
		"... }, and not by an editable install or an absolute search path");
}
