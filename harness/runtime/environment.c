#include "runtime/environment.h"

#include "base/home.h"
#include "base/text.h"
#include "runtime/map_files.h"
#include "runtime/notes_writer.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>

#define HEAP_SAMPLES 8000
#define USUAL_SAMPLING_BYTES 65536
#define LEAST_SAMPLING_BYTES 4096

struct blender {
	char **settings;
	bool hides_lists;
};

static void blend(struct blender *blender, const char *name, const char *ours, enum blend how)
{
	g_autofree char *mention = g_strconcat("$", name, NULL);
	// A runtime prefers the newer name, which must not overrule what the user set by the older.
	const char *theirs = runtime_getenv(name);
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

static void blend_rows(struct blender *blender, const struct variable *row, enum stage stage)
{
	g_autofree char *bindings = home_path("bindings");
	for (; row && row->name; row++) {
		if (!(row->stages & stage))
			continue;
		g_auto(GStrv) parts = g_strsplit_set(row->value ? row->value : "", "<>", 3);
		g_autofree char *value =
			parts[0] && parts[1]
				? g_strconcat(parts[0], environment_preload_name(parts[1]), NULL)
				: g_strdup(row->value ? row->value : bindings);
		blend(blender, row->name, value, row->blend);
	}
}

static void blend_runtime(struct blender *blender, const struct program *program,
			  enum runtime runtime, enum stage stage)
{
	const struct runtime_spec *spec = runtime_specs[runtime];
	blend_rows(blender, spec->variables, stage);
	// A newer copy would lack the packages that a suite needs.
	const char *cached =
		program->is_of_suite && spec->new_enough ? NULL : runtime_cached_folder(runtime);
	if (cached)
		blend(blender, "PATH", cached, BLEND_FIRST);
	if (cached && spec->root_variable)
		blend(blender, spec->root_variable, cached, BLEND_DEFAULT);
}

static char **settings_of(const struct program *program, enum stage stage, bool hides_lists)
{
	struct blender blender = { .hides_lists = hides_lists };
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
		blend_rows(&blender, runtime_specs[runtime]->common_variables, stage);
	// In the table's order, so that both sides of a comparison get the same environment.
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
		if (runtime == program->runtime || runtime == program->other_side_runtime)
			blend_runtime(&blender, program, runtime, stage);
	if (stage & STAGE_NAMES && runtime_of(program) != RUNTIME_NATIVE) {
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

enum stage environment_sampling_stage(enum profile_kind kind)
{
	return STAGE_RUN | STAGE_NAMES |
	       (kind == PROFILE_ALLOCATIONS ? STAGE_SAMPLE_ALLOCATIONS : STAGE_SAMPLE_TIME);
}

char **environment_sample_bytes(char **settings, double expected_bytes)
{
	double bytes = isnan(expected_bytes)
			       ? USUAL_SAMPLING_BYTES
			       : fmax(expected_bytes / HEAP_SAMPLES, LEAST_SAMPLING_BYTES);
	return environment_sample_every(settings, bytes);
}

char **environment_sample_every(char **settings, double bytes)
{
	g_autofree char *text = g_strdup_printf("%.0f", fmin(bytes, G_MAXINT32));
	return g_environ_setenv(settings, "HOT_PATH_SAMPLE_BYTES", text, TRUE);
}

char **environment_describe(const struct program *program, enum stage stage)
{
	return settings_of(program, stage, true);
}

char **environment_for_command(enum runtime runtime, enum stage stage, const char *maps_folder)
{
	g_auto(GStrv) settings =
		environment_for(&(struct program){ .runtime = runtime }, stage | STAGE_NAMES);
	return environment_send_maps(environment_apply(g_get_environ(), settings), maps_folder);
}

char **environment_apply(char **environment, char **settings)
{
	for (; settings && *settings; settings++) {
		g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
		environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
	}
	return environment;
}

char **environment_prepend(char **environment, const char *name, const char *entry)
{
	const char *rest = g_environ_getenv(environment, name) ?: g_getenv(name);
	g_autofree char *list = g_strjoin(":", entry, rest && *rest ? rest : NULL, NULL);
	return g_environ_setenv(environment, name, list, TRUE);
}

char **environment_seed_hashes(char **environment, enum runtime runtime, uint32_t seed)
{
	const char *name = runtime_specs[runtime]->hash_seed_variable;
	g_autofree char *value = g_strdup_printf("%u", seed);
	return name ? g_environ_setenv(environment, name, value, FALSE) : environment;
}

char **environment_send_maps(char **environment, const char *folder)
{
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
		const char *name = runtime_specs[runtime]->map_folder_variable;
		if (name && !runtime_getenv(name))
			environment = g_environ_setenv(environment, name, folder, TRUE);
	}
	for (char **setting = environment; *setting; setting++) {
		GString *text = g_string_new(*setting);
		g_autofree char *with_folder = g_strconcat("=", folder, "/", NULL);
		g_string_replace(text, "=" MAPS_FOLDER "/", with_folder, 1);
		g_free(*setting);
		*setting = g_string_free(text, FALSE);
	}
	return g_environ_setenv(environment, "HOT_PATH_MAPS", folder, TRUE);
}

struct error *environment_keep_maps(const char *sent_to, const char *its_folder, time_t started,
				    pid_t pid, const char *folder)
{
	TRY(map_files_copy((struct map_source){ "/tmp", pid, started, NULL }, folder));
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
		const char *name = runtime_specs[runtime]->map_folder_variable;
		if (!name || !runtime_getenv(name))
			continue;
		g_autofree char *chosen = g_canonicalize_filename(runtime_getenv(name), its_folder);
		TRY(map_files_copy((struct map_source){ chosen, pid, started, NULL }, folder));
	}
	TRY(map_files_copy((struct map_source){ sent_to, pid, started, NULL }, folder));
	return notes_writer_run(sent_to, its_folder, pid, folder);
}

// LD_PRELOAD splits at spaces and colons, expands $, and has no escape; runtimes' flags are no
// better. A descriptor that the
// runner keeps open is another name for the library.
const char *environment_preload_name(const char *library)
{
	static GData *aliases;
	g_autofree char *path = home_path(library);
	if (!strpbrk(path, " \t:$='\"\\"))
		return text_intern(path);
	if (!g_datalist_get_data(&aliases, library))
		g_datalist_set_data(&aliases, library,
				    g_strdup_printf("/proc/%d/fd/%d", getpid(),
						    open(path, O_RDONLY | O_CLOEXEC)));
	return text_intern(g_datalist_get_data(&aliases, library));
}

const char *environment_warning(void)
{
	const char *warning = NULL;
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT && !warning; runtime++)
		if (runtime_specs[runtime]->check_environment)
			warning = runtime_specs[runtime]->check_environment();
	return warning;
}
