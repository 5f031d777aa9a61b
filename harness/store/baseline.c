#include "store/baseline.h"

#include "base/atomic_file.h"
#include "base/file.h"
#include "model/case.h"
#include "store/destination.h"

static bool would_lose(const char *path, const struct result *next)
{
	g_autoptr(GHashTable) failed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < next->cases->len; i++) {
		const struct measurement *one = next->cases->pdata[i];
		if (one->failure)
			g_hash_table_add(failed, case_name(one->operation, one->scenario));
	}
	if (!g_hash_table_size(failed) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return false;
	SCOPED(result) struct result *old = NULL;
	SCOPED(error) struct error *is_no_result = result_load(path, &old);
	for (guint i = 0; !is_no_result && i < old->cases->len; i++) {
		const struct measurement *one = old->cases->pdata[i];
		g_autofree char *name = case_name(one->operation, one->scenario);
		if (!one->failure && g_hash_table_contains(failed, name))
			return true;
	}
	return false;
}

struct error *baseline_keep(const char *path, const struct result *next, char **kept)
{
	*kept = NULL;
	if (!would_lose(path, next))
		return NULL;
	g_autofree char *data = NULL;
	TRY(file_read(path, RESULT_MOST_BYTES, &data, NULL));
	g_autoptr(GString) text = g_string_new(data);
	g_autofree char *name = destination_kept_name(path);
	TRY(atomic_file_replace(name, text));
	*kept = g_steal_pointer(&name);
	return NULL;
}
