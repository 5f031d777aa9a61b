#include "config/source.h"

#include "base/file.h"

#include <string.h>

#define SCENARIOS "scenarios"

// Notepad adds the ".txt", and Explorer hides it.
static const char *const mistyped_settings[] = { "hot_path.ini", SOURCE_SETTINGS ".txt" };

static char **lua_files(const char *folder)
{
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

// The path of the entry with this name in any letter case, or NULL. The exact name wins.
static char *find_entry(const char *root, const char *name)
{
	g_autofree char *exact = g_build_filename(root, name, NULL);
	if (g_file_test(exact, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
		return g_steal_pointer(&exact);
	g_autoptr(GDir) dir = g_dir_open(root, 0, NULL);
	for (const char *entry; dir && (entry = g_dir_read_name(dir));)
		if (!g_ascii_strcasecmp(entry, name))
			return g_build_filename(root, entry, NULL);
	return NULL;
}

// NULL unless it holds Lua files.
static char *find_scenarios(const char *root)
{
	g_autofree char *folder = find_entry(root, SCENARIOS);
	g_auto(GStrv) files = folder ? lua_files(folder) : NULL;
	return files && *files ? g_steal_pointer(&folder) : NULL;
}

char *source_settings_path(const char *root)
{
	return find_entry(root, SOURCE_SETTINGS);
}

bool source_is_project(const char *root)
{
	g_autofree char *found = find_scenarios(root) ?: source_settings_path(root);
	return found != NULL;
}

static struct error *passed_over(const char *path, const char *name)
{
	return error_hint(error_new(FAULT_INPUT, "%s would not be read under that name", path),
			  "rename it to %s", name);
}

struct error *source_check_names(const char *root)
{
	g_autofree char *scenarios = find_scenarios(root), *settings = source_settings_path(root);
	if (scenarios && !g_str_has_suffix(scenarios, SCENARIOS))
		return passed_over(scenarios, SCENARIOS);
	for (size_t i = 0; !settings && i < G_N_ELEMENTS(mistyped_settings); i++) {
		g_autofree char *mistyped = find_entry(root, mistyped_settings[i]);
		if (mistyped)
			return passed_over(mistyped, SOURCE_SETTINGS);
	}
	return NULL;
}

char **source_scenario_files(const char *root)
{
	g_autofree char *folder = g_build_filename(root, SCENARIOS, NULL);
	return lua_files(folder);
}
