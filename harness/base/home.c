#include "base/home.h"

#include "base/file.h"
#include "base/trust.h"

#include <sys/stat.h>

char *home_path(const char *name)
{
	g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *folder = g_path_get_dirname(executable ? executable : ".");
	return g_build_filename(folder, name, NULL);
}

char *home_cache_path(const char *name)
{
	return g_build_filename(g_get_user_cache_dir(), "profile-hot-path", name, NULL);
}

struct error *home_make_cache(void)
{
	g_autofree char *cache = home_cache_path(NULL);
	struct error *err = trust_check_way(cache);
	if (!err)
		err = folder_make(cache);
	// Someone may have been quicker.
	if (!err)
		err = trust_check_way(cache);
	return error_hint(err, "set XDG_CACHE_HOME to a folder of your own that you can write to");
}

char *home_cache_folder(const char *name, long kept_s)
{
	g_autofree char *folder = home_cache_path(name);
	SCOPED(error) struct error *no_cache = home_make_cache() ?: folder_make(folder);
	if (no_cache)
		return NULL;
	g_autoptr(GPtrArray) names = folder_list(folder);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
		struct stat status;
		if (!lstat(path, &status) && time(NULL) - status.st_mtime > kept_s && unlink(path))
			folder_remove(path);
	}
	return g_steal_pointer(&folder);
}
