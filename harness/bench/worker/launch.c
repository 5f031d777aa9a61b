#include "bench/worker/launch.h"

#include "base/file.h"
#include "base/guardian.h"
#include "base/home.h"
#include "base/text.h"
#include "bench/worker/build_lock.h"
#include "runtime/environment.h"

#include <math.h>
#include <string.h>

#define ITERATIONS "{iterations}"
#define KEY_WORD "HOT_PATH_BENCHMARK="

struct error *input_store(GBytes *bytes, struct input **out)
{
	g_autofree char *folder = NULL;
	TRY(guardian_scratch_folder(&folder));
	SCOPED(input) struct input *input = g_new0(struct input, 1);
	input->path = g_build_filename(folder, "input", NULL);
	const void *data = g_bytes_get_data(bytes, &input->size);
	g_autofree char *digest = text_digest(data, input->size);
	input->digest = text_intern(digest);
	TRY(file_write(input->path, data, input->size));
	*out = g_steal_pointer(&input);
	return NULL;
}

void input_free(struct input *input)
{
	if (!input)
		return;
	g_autofree char *folder = g_path_get_dirname(input->path);
	guardian_remove_path(folder);
	g_free(input->path);
	g_free(input);
}

// One pass, so that braces in a parameter's value stay text.
static char *fill_in(const struct launch *launch, const char *argument, const char *iterations)
{
	GString *filled = g_string_new(NULL);
	for (const char *at = argument; *at; at++) {
		const char *close = *at == '{' ? strchr(at, '}') : NULL;
		g_autofree char *name = close ? g_strndup(at + 1, close - at - 1) : NULL;
		const struct param *param = name ? case_param(launch->bench_case, name) : NULL;
		const char *value = param ? param->text : NULL;
		if (!g_strcmp0(name, "iterations"))
			value = iterations;
		else if (!g_strcmp0(name, "input") && launch->input)
			value = launch->input->path;
		if (close && value) {
			g_string_append(filled, value);
			at = close;
		} else {
			g_string_append_c(filled, *at);
		}
	}
	return g_string_free(filled, FALSE);
}

struct launch *launch_new(const struct bench_case *bench_case, const struct input *input,
			  const char *log_path, uint64_t timeout_ns)
{
	const struct program *program = bench_case->program;
	struct launch *launch = g_new(struct launch, 1);
	*launch = (struct launch){
		.bench_case = bench_case,
		.input = input,
		.argv = g_strdupv((char **)program->run),
		.runs_once = program->runs_once,
		.settings = environment_for(program, STAGE_RUN),
		.log_path = g_strdup(log_path),
		.timeout_ns = timeout_ns,
		.own_ns = OWN_BRIEF_NS,
	};
	if (program_is_framework(program))
		return launch;
	for (size_t i = 0; program->is_command && program->run[i]; i++) {
		launch->runs_once |= strstr(program->run[i], ITERATIONS) != NULL;
		g_free(launch->argv[i]);
		launch->argv[i] = fill_in(launch, program->run[i], ITERATIONS);
	}
	return launch;
}

void launch_free(struct launch *launch)
{
	if (!launch)
		return;
	g_strfreev(launch->argv);
	g_strfreev(launch->settings);
	g_strfreev(launch->wrapper);
	g_free(launch->log_path);
	g_free(launch);
}

struct launch *launch_copy(const struct launch *launch)
{
	struct launch *copy = g_memdup2(launch, sizeof *launch);
	copy->argv = g_strdupv(launch->argv);
	copy->settings = g_strdupv(launch->settings);
	copy->wrapper = g_strdupv(launch->wrapper);
	copy->log_path = g_strdup(launch->log_path);
	return copy;
}

void launch_set(struct launch *launch, const char *name, const char *value)
{
	launch->settings = g_environ_setenv(launch->settings, name, value, TRUE);
}

static void add_words(GStrvBuilder *argv, char **words)
{
	for (; words && *words; words++)
		g_strv_builder_add(argv, *words);
}

static char **worker_argv(const struct launch *launch)
{
	g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
	add_words(argv, launch->wrapper);
	add_words(argv, launch->argv);
	return g_strv_builder_end(argv);
}

const char *launch_key(const struct program *program)
{
	for (const char *const *word = program->run; program->is_of_suite && *word; word++)
		if (g_str_has_prefix(*word, KEY_WORD))
			return *word + strlen(KEY_WORD);
	return NULL;
}

const char *launch_family(const struct program *program)
{
	if (program->is_command || !program->run || !launch_key(program))
		return NULL;
	g_autoptr(GString) text = g_string_new(program->origin);
	for (const char *const *word = program->run; *word; word++)
		if (!g_str_has_prefix(*word, KEY_WORD))
			g_string_append_printf(text, "\n%s", *word);
	return text_intern(text->str);
}

char *launch_report_path(const struct launch *launch)
{
	return g_strconcat(launch->log_path, ".report", NULL);
}

static void add_own_runner(GStrvBuilder *argv, const struct launch *launch)
{
	const struct own_runner *own = &launch->bench_case->program->own;
	g_autofree char *report = launch_report_path(launch);
	g_autofree char *names = g_strconcat(own->company, own->name, NULL);
	g_auto(GStrv) each = g_strsplit(names, "\n", -1);
	char seconds[G_ASCII_DTOSTR_BUF_SIZE];
	g_strv_builder_add_many(argv, "/dev/null", report, NULL);
	add_words(argv, launch->argv);
	g_strv_builder_add(argv, g_ascii_formatd(seconds, sizeof seconds, "%.3f",
						 fmax(launch->own_ns / 1e9, 1e-3)));
	add_words(argv, each);
}

// The launcher's arguments are a mark that no argument holds, stdin and stdout, then the command
// with that mark in place of {iterations}.
static char **launcher_argv(const struct launch *launch)
{
	g_autofree char *launcher = home_path("hot-path-launcher");
	g_autofree char *mark = g_uuid_string_random();
	g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
	g_strv_builder_add(argv, launcher);
	g_strv_builder_add(argv, mark);
	const struct program *program = launch->bench_case->program;
	if (program_is_framework(program)) {
		add_own_runner(argv, launch);
		return g_strv_builder_end(argv);
	}
	g_autofree char *from = fill_in(launch, program->input_from ?: "/dev/null", ITERATIONS);
	g_autofree char *to = fill_in(launch, program->output_to ?: "/dev/null", ITERATIONS);
	// So that no parameter's value can turn a file into the pipe.
	g_strv_builder_add_many(argv, from, g_strcmp0(program->output_to, "pipe") ? to : "", NULL);
	add_words(argv, launch->wrapper);
	for (const char *const *word = program->run; *word; word++) {
		g_autofree char *filled = fill_in(launch, *word, mark);
		g_strv_builder_add(argv, filled);
	}
	return g_strv_builder_end(argv);
}

void launch_process(const struct launch *launch, char ***argv, char ***environment)
{
	const struct program *program = launch->bench_case->program;
	*argv = program->is_command ? launcher_argv(launch) : worker_argv(launch);
	*environment = g_environ_setenv(g_get_environ(), "HOT_PATH_PIPES", "3,4", TRUE);
	*environment = g_environ_setenv(*environment, "PWD", program->root, TRUE);
	if (program->is_command)
		*environment = build_lock_share(*environment, program->root);
	*environment = environment_apply(*environment, launch->settings);
	if (program->is_command || program->cpus != CPUS_AUTO)
		return;
	// Otherwise a sanitized program would refuse to start after that library.
	*environment =
		environment_prepend(*environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
	*environment = environment_prepend(*environment, "LD_PRELOAD",
					   environment_preload_name("hot-path-cpus.so"));
}
