#include "plan/suite.h"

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

struct error *suite_cache_path(const char *suite, char **path)
{
	g_autoptr(GString) listing = g_string_new(NULL);
	TRY(describe(suite, "", listing));
	g_autofree char *digest = text_digest(listing->str, listing->len);
	g_autofree char *name = g_strconcat("suite-", digest, NULL);
	*path = home_cache_path(name);
	return NULL;
}

struct error *suite_copy(const char *suite, const char *path)
{
	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		return NULL;
	g_autofree char *cache = g_path_get_dirname(path);
	g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
	TRY(error_hint(folder_make(cache), "set XDG_CACHE_HOME to a folder that you can write to"));
	if (!g_mkdtemp(draft))
		return error_errno(FAULT_MEASURE, "cannot make a folder in %s", cache);
	struct error *err = folder_copy(suite, draft);
	// Losing the race is fine: the winner's copy has the same content.
	if (!err && rename(draft, path) && !g_file_test(path, G_FILE_TEST_IS_DIR))
		err = error_errno(FAULT_MEASURE, "cannot make the folder %s", path);
	folder_remove(draft);
	return error_wrap(err, "copying the bundled suite");
}
