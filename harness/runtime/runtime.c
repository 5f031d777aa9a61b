#include "runtime/runtime.h"

#include "base/child.h"
#include "base/file.h"
#include "base/home.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/trust.h"
#include "probe/process.h"

#include <fnmatch.h>
#include <string.h>

const struct runtime_spec native_runtime = {
	.common_variables =
		(const struct variable[]){
			{ "HOT_PATH_BINDINGS", NULL, BLEND_DEFAULT, STAGE_BOTH },
			{ 0 },
		},
	// With the standard libraries of C++ and Rust, whose code is compiled into the program.
	.own_functions = "^(\\[(kernel|vdso|unknown)|hot-path-|lib(c|m|pthread|stdc\\+\\+|c\\+\\+|"
			 "gcc_s)\\.so|ld-linux)|"
			 "^\\S* <?(std|__gnu_cxx|core|alloc)::|^\\S* (operator new|__rust_|__rdl_)",
};

#define DECLARE(constant, name) extern const struct runtime_spec name##_runtime;
#define ADDRESS(constant, name) &name##_runtime,
RUNTIMES(DECLARE)
const struct runtime_spec *const runtime_specs[RUNTIME_COUNT] = { RUNTIMES(ADDRESS) };

static bool matches(const char *const *globs, const char *path)
{
	for (; *globs; globs++)
		if (!fnmatch(*globs, basename(path), 0))
			return true;
	return false;
}

enum runtime runtime_of_command(const char *path)
{
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
		const char *pattern = runtime_specs[runtime]->command_pattern;
		if (pattern && g_regex_match_simple(pattern, basename(path), G_REGEX_RAW, 0))
			return runtime;
	}
	return RUNTIME_NATIVE;
}

enum runtime runtime_of_library(const char *path)
{
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
		if (matches(runtime_specs[runtime]->libraries, path))
			return runtime;
	return RUNTIME_NATIVE;
}

const char *runtime_older_name(const char *variable)
{
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
		const struct runtime_spec *spec = runtime_specs[runtime];
		if (!spec->prefix || !g_str_has_prefix(variable, spec->prefix))
			continue;
		g_autofree char *older =
			g_strconcat(spec->older_prefix, variable + strlen(spec->prefix), NULL);
		return text_intern(older);
	}
	return variable;
}

const char *runtime_getenv(const char *variable)
{
	return g_getenv(variable) ?: g_getenv(runtime_older_name(variable));
}

GArray *runtime_find_compilers(enum runtime runtime, pid_t pid)
{
	const char *names = runtime_specs[runtime]->compiler_threads;
	GArray *tids =
		names ? process_descendant_threads(pid) : g_array_new(FALSE, FALSE, sizeof(pid_t));
	for (guint i = tids->len; i--;) {
		g_autofree char *name = file_peek("/proc/%d/comm", g_array_index(tids, pid_t, i));
		if (!name || fnmatch(names, name, 0))
			g_array_remove_index_fast(tids, i);
	}
	return tids;
}

bool runtime_is_entry_function(const char *function)
{
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
		if (!g_strcmp0(runtime_specs[runtime]->entry_function, function))
			return true;
	return false;
}

bool runtime_is_interpreter_loop(const char *function)
{
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
		if (runtime_specs[runtime]->interpreter_loop &&
		    g_str_has_prefix(function, runtime_specs[runtime]->interpreter_loop))
			return true;
	return false;
}

// Whether any runtime's pattern of that member fits.
#define ANY_FITS(member, text) any_fits(offsetof(struct runtime_spec, member), text)

static bool any_fits(size_t member, const char *text)
{
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
		const char *pattern =
			*(const char *const *)((const char *)runtime_specs[runtime] + member);
		if (pattern && pattern_fits(pattern, text))
			return true;
	}
	return false;
}

bool runtime_is_foreign(const struct function *function, const char *module_path, const char *file)
{
	static const char installed[] =
		"^/(usr/(local/)?)?(lib|lib64|include|share)/|^/rustc/|^node:|^<frozen |"
		"/hot_path(\\.\\w+$|_pytest/)|"
		"/(node_modules|site-packages|pkg/mod|\\.cargo/registry|include/c\\+\\+|lib/"
		"python3[.0-9]+)/";
	g_autofree char *text = g_strjoin(" ", function->module, function->name, NULL);
	return (module_path && (pattern_fits(installed, module_path) ||
				runtime_of_library(module_path) != RUNTIME_NATIVE)) ||
	       (file && pattern_fits(installed, file)) || ANY_FITS(own_functions, text);
}

enum heap_work runtime_heap_work(const struct function *function)
{
	g_autofree char *text = g_strjoin(" ", function->module, function->name, NULL);
	if (!strcmp(function->name, FRAME_COLLECTOR) || ANY_FITS(collector, text))
		return HEAP_WORK_COLLECTING;
	return !strcmp(function->name, FRAME_ALLOCATOR) || ANY_FITS(allocator, text)
		       ? HEAP_WORK_ALLOCATING
		       : HEAP_WORK_NONE;
}

bool runtime_is_collector_thread(const char *name)
{
	return name && ANY_FITS(collector_threads, name);
}

struct error *runtime_check_kind(enum runtime runtime, enum profile_kind kind)
{
	const char *refusal = runtime_specs[runtime]->refusals[kind];
	return refusal ? error_hint(error_new(FAULT_MEASURE, "cannot sample %s in %s: %s",
					      kind == PROFILE_WALL ? "waits" : "allocations",
					      runtime_specs[runtime]->title, refusal),
				    "leave out --sample, for a profile of its time on the CPU")
		       : NULL;
}

bool runtime_adapter_samples(const struct program *program, enum profile_kind kind)
{
	const struct runtime_spec *spec = runtime_specs[runtime_of(program)];
	return spec->refusals[kind] && spec->adapter_samples && program->is_of_suite &&
	       !program_is_framework(program);
}

struct error *runtime_check_program_kind(const struct program *program, enum profile_kind kind)
{
	return runtime_adapter_samples(program, kind)
		       ? NULL
		       : runtime_check_kind(runtime_of(program), kind);
}

static bool is_on_path(const char *program)
{
	g_autofree char *path = g_find_program_in_path(program);
	return path != NULL;
}

static const char *choose_cached(const struct runtime_spec *spec)
{
	if (!spec->cached)
		return NULL;
	g_autofree char *folder = home_cache_path(spec->cached);
	g_autofree char *program = g_build_filename(folder, spec->programs[0], NULL);
	SCOPED(error) struct error *planted = trust_check_way(program);
	if (planted || access(program, X_OK))
		return NULL;
	if (!is_on_path(spec->programs[0]))
		return text_intern(folder);
	SCOPED(error) struct error *too_old = NULL;
	if (spec->new_enough)
		too_old = child_run(&(struct child_spec){ .argv = spec->new_enough }, NULL);
	return too_old ? text_intern(folder) : NULL;
}

const char *runtime_cached_folder(enum runtime runtime)
{
	static bool is_chosen[RUNTIME_COUNT];
	static const char *folders[RUNTIME_COUNT];
	if (!is_chosen[runtime])
		folders[runtime] = choose_cached(runtime_specs[runtime]);
	is_chosen[runtime] = true;
	return folders[runtime];
}

// A declaration that gives a path, or runs a self-contained program, needs nothing on the PATH.
static bool calls_on(const struct program *program, const char *name)
{
	g_autofree char *run = g_strjoinv(" ", (char **)program->run);
	g_autofree char *words = g_strjoin(" ", run, program->build, NULL);
	g_autofree char *pattern = g_strdup_printf("(^|[\\s;&|(])%s(\\s|$)", name);
	return g_regex_match_simple(pattern, words, G_REGEX_RAW, 0);
}

struct error *runtime_check(const struct program *program)
{
	const struct runtime_spec *spec = runtime_specs[program->runtime];
	for (const char *const *name = spec->programs; *name; name++)
		if (calls_on(program, *name) && !is_on_path(*name) &&
		    !runtime_cached_folder(program->runtime))
			return error_hint(error_new(FAULT_MEASURE,
						    "%s is not installed: %s is not on the PATH",
						    spec->title, *name),
					  "install it with: %s", spec->install);
	return NULL;
}
