#include "bench/project/bundled_suite.h"

#include "base/atomic_file.h"
#include "base/file.h"
#include "base/home.h"
#include "base/text.h"

// Appends a line for each file, with its digest.
static struct error *describe(const char *path, const char *label, GString *listing)
{
	if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
		g_autoptr(GPtrArray) names = folder_list(path);
		for (guint i = 0; i < names->len; i++) {
			g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
			g_autofree char *inner_label = g_strjoin("/", label, names->pdata[i], NULL);
			TRY(describe(inner, inner_label, listing));
		}
	} else if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
		g_autofree char *data = NULL;
		size_t size = 0;
		TRY(file_read(path, G_MAXSSIZE, &data, &size));
		g_autofree char *digest = text_digest(data, size);
		g_string_append_printf(listing, "%s %s\n", digest, label);
	}
	return NULL;
}

struct error *bundled_suite_cache_path(const char *suite, char **path)
{
	g_autoptr(GString) listing = g_string_new(NULL);
	TRY(describe(suite, "", listing));
	g_autofree char *digest = text_digest(listing->str, listing->len);
	g_autofree char *name = g_strconcat("suite-", digest, NULL);
	*path = home_cache_path(name);
	return NULL;
}

struct error *bundled_suite_copy(const char *suite, const char *path)
{
	TRY(home_make_cache());
	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		return NULL;
	SCOPED(atomic_file) struct atomic_file *atomic = NULL;
	TRY(atomic_file_open(path, &atomic));
	TRY(error_wrap(folder_copy(suite, atomic_file_path(atomic)), "copying the bundled suite"));
	SCOPED(error) struct error *err = atomic_file_publish(atomic);
	// Losing the race is fine: the winner's copy has the same content.
	return g_file_test(path, G_FILE_TEST_IS_DIR) ? NULL : g_steal_pointer(&err);
}
