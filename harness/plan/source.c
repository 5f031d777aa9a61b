#include "plan/source.h"

#include "base/file.h"

#include <string.h>

#define MOST_SOURCE_SIZE (64 << 20)
#define UTF8_MARK "\xef\xbb\xbf"

struct error *source_read(const char *path, char **text)
{
	g_autofree char *data = NULL;
	size_t size = 0;
	TRY(file_read(path, MOST_SOURCE_SIZE, &data, &size));
	if (strlen(data) != size)
		return error_hint(
			error_new(FAULT_INPUT, "%s has NUL bytes: it is UTF-16, or not text", path),
			"save it as UTF-8");
	*text = g_strdup(g_str_has_prefix(data, UTF8_MARK) ? data + strlen(UTF8_MARK) : data);
	return NULL;
}

char **source_scenario_files(const char *root)
{
	g_autofree char *folder = g_build_filename(root, "scenarios", NULL);
	g_autoptr(GPtrArray) names = folder_list(folder);
	g_autoptr(GStrvBuilder) files = g_strv_builder_new();
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i], *extension = strrchr(name, '.');
		// Hidden files are editors' locks and archivers' leftovers.
		if (name[0] != '.' && extension && !g_ascii_strcasecmp(extension, ".lua"))
			g_strv_builder_add(files, name);
	}
	return g_strv_builder_end(files);
}
