#include "base/home.h"

#include <glib.h>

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
