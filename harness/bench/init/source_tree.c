#include "bench/init/source_tree.h"

#include "base/file.h"

#include <sys/stat.h>

// A guess needs no more, and the folder may be someone's whole home.
#define MOST_ENTRIES 20000

static const char *const others_folders[] = { "node_modules", "build",	  "dist",	 "target",
					      "vendor",	      "venv",	  "third_party", "tools",
					      "extern",	      "external", "deps",	 NULL };

// Breadth first, so that the limit cuts off only what lies deepest.
GPtrArray *source_tree_list(void)
{
	GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(folders, g_strdup(""));
	unsigned entries = 0;
	for (guint next = 0; next < folders->len && entries < MOST_ENTRIES; next++) {
		g_autoptr(GPtrArray) names = folder_list(next ? folders->pdata[next] : ".");
		for (guint i = 0; i < names->len && entries++ < MOST_ENTRIES; i++) {
			const char *name = names->pdata[i];
			g_autofree char *path = g_build_filename(folders->pdata[next], name, NULL);
			struct stat status;
			if (name[0] == '.' || lstat(path, &status))
				continue;
			if (!S_ISDIR(status.st_mode))
				g_ptr_array_add(files, g_steal_pointer(&path));
			else if (!g_strv_contains(others_folders, name))
				g_ptr_array_add(folders, g_steal_pointer(&path));
		}
	}
	return files;
}
