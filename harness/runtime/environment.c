#include "runtime/environment.h"

#include "base/home.h"
#include "base/text.h"
#include "trace/symbols/map_files.h"

#include <fcntl.h>
#include <string.h>

#define DOTNET_PREFIX "DOTNET_"
#define DOTNET_MAPS "DOTNET_PerfMapJitDumpPath"

// .NET prefers the newer prefix, so that one must not overrule what the user set by the older.
static const char *users_value(const char *name)
{
	const char *value = g_getenv(name);
	if (value || !g_str_has_prefix(name, DOTNET_PREFIX))
		return value;
	g_autofree char *older = g_strconcat("COMPlus_", name + strlen(DOTNET_PREFIX), NULL);
	return g_getenv(older);
}

struct blender {
	char **settings;
	bool hides_lists;
};

static void blend(struct blender *blender, const char *name, const char *ours, enum blend how)
{
	g_autofree char *mention = g_strconcat("$", name, NULL);
	const char *theirs = users_value(name);
	if (theirs && *theirs && how != BLEND_DEFAULT && blender->hides_lists)
		theirs = mention;
	const char *so_far = g_environ_getenv(blender->settings, name);
	if (so_far)
		theirs = so_far;

	g_autofree char *value = NULL;
	if (how == BLEND_DEFAULT)
		value = g_strdup(theirs ? theirs : ours);
	else if (!theirs || !*theirs)
		value = g_strdup(ours);
	else if (how == BLEND_LAST)
		value = g_strjoin(":", theirs, ours, NULL);
	else
		value = g_strjoin(how == BLEND_FLAGS ? " " : ":", ours, theirs, NULL);
	blender->settings = g_environ_setenv(blender->settings, name, value, TRUE);
}

static void blend_runtime(struct blender *blender, enum runtime runtime, enum stage stage)
{
	const struct runtime_spec *spec = &runtime_specs[runtime];
	g_autofree char *bindings = home_path("bindings");
	for (const struct variable *row = spec->variables; row->name; row++)
		if (row->stages & stage)
			blend(blender, row->name, row->value ? row->value : bindings, row->blend);
	const char *cached = runtime_cached_folder(runtime);
	if (cached)
		blend(blender, "PATH", cached, BLEND_FIRST);
	if (cached && spec->root_variable)
		blend(blender, spec->root_variable, cached, BLEND_DEFAULT);
}

static char **settings_of(const struct program *program, enum stage stage, bool hides_lists)
{
	struct blender blender = { .hides_lists = hides_lists };
	// In the table's order, so that two pair of cases get the very same.
	for (enum runtime runtime = RUNTIME_NATIVE; runtime < RUNTIME_COUNT; runtime++)
		if (runtime == RUNTIME_NATIVE || runtime == program->runtime ||
		    runtime == program->other_side_runtime)
			blend_runtime(&blender, runtime, stage);
	if (stage == STAGE_RUN && runtime_of(program) != RUNTIME_NATIVE) {
		blend(&blender, "LD_PRELOAD", environment_preload_name("hot-path-redirect.so"),
		      BLEND_LAST);
		// Or a sanitized program would refuse to start after that library.
		blend(&blender, "ASAN_OPTIONS", "verify_asan_link_order=0", BLEND_FIRST);
	}
	return blender.settings;
}

char **environment_for(const struct program *program, enum stage stage)
{
	return settings_of(program, stage, false);
}

char **environment_describe(const struct program *program)
{
	return settings_of(program, STAGE_RUN, true);
}

char **environment_apply(char **environment, char **settings)
{
	for (; *settings; settings++) {
		g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
		environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
	}
	return environment;
}

char **environment_send_maps(char **environment, const char *folder)
{
	if (!users_value(DOTNET_MAPS))
		environment = g_environ_setenv(environment, DOTNET_MAPS, folder, TRUE);
	return g_environ_setenv(environment, "HOT_PATH_MAPS", folder, TRUE);
}

struct error *environment_keep_maps(const char *sent_to, const char *its_folder, time_t started,
				    pid_t pid, const char *folder)
{
	g_autofree char *chosen =
		users_value(DOTNET_MAPS)
			? g_canonicalize_filename(users_value(DOTNET_MAPS), its_folder)
			: NULL;
	const char *const places[] = { "/tmp", chosen, sent_to };
	for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
		if (places[i])
			TRY(map_files_copy((struct map_source){ places[i], pid, started, NULL },
					   folder));
	return NULL;
}

// LD_PRELOAD splits at spaces and colons, expands $, and has no escape. A descriptor that the
// runner keeps open is another name for the library.
const char *environment_preload_name(const char *library)
{
	static GData *aliases;
	g_autofree char *path = home_path(library);
	if (!strpbrk(path, " :$"))
		return text_intern(path);
	if (!g_datalist_get_data(&aliases, library))
		g_datalist_set_data(&aliases, library,
				    g_strdup_printf("/proc/%d/fd/%d", getpid(),
						    open(path, O_RDONLY | O_CLOEXEC)));
	return text_intern(g_datalist_get_data(&aliases, library));
}

const char *environment_warning(void)
{
	if (g_strcmp0(users_value("DOTNET_PerfMapEnabled"), "3") != 0)
		return NULL;
	return "PerfMapEnabled is 3, so .NET writes a perf map but no JIT dump, and precompiled "
	       "methods go unnamed; unset it, or set it to 1 for both";
}
