#include "base/home.h"

#include "base/file.h"
#include "base/trust.h"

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
