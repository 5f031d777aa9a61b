#include "bench/project/project.h"

#include "base/file.h"
#include "base/home.h"
#include "base/trust.h"
#include "bench/project/bundled_suite.h"
#include "bench/project/catalog.h"
#include "bench/project/interpreter.h"
#include "bench/project/listing.h"
#include "bench/project/override.h"
#include "bench/project/selection.h"
#include "config/source.h"

#include <string.h>

#define MOST_INPUT_SIZE 268435456 // 256 MiB, spelled so that Lua can read it

struct project {
	char *root; // the same text as `suite` when that serves as the project
	char *suite;
	char *suite_copy; // NULL unless the bundled cases are in use
	struct settings settings;
	struct catalog catalog;
	GHashTable *built; // a set of what project_build_key gives
	GBytes *snapshot;  // of the Lua files; see lua/language/snapshot.lua
};

char *project_artifact_base(void)
{
	char *root = project_find_root(".");
	return root ? root : g_get_current_dir();
}

bool project_is_root(const char *folder)
{
	return source_is_project(folder);
}

static struct error *check_trust(const char *root)
{
	if (!trust_is_shared(root))
		return NULL;
	// The settings may be spelled in any case.
	g_autoptr(GPtrArray) names = folder_list(root);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(root, names->pdata[i], NULL);
		if (!g_ascii_strcasecmp(names->pdata[i], SOURCE_SETTINGS) ||
		    !g_ascii_strcasecmp(names->pdata[i], "scenarios"))
			TRY(error_hint(trust_check_entry(path),
				       "copy the project to a folder of your own"));
	}
	return NULL;
}

// `planted` gets the reason for passing over a project, if there was one.
static char *find_root(const char *start, struct error **planted)
{
	char *folder = realpath(start, NULL);
	while (folder) {
		struct error *distrust = check_trust(folder);
		bool is_root = project_is_root(folder);
		if (is_root && !distrust)
			break;
		if (is_root && !*planted)
			*planted = distrust;
		else
			error_free(distrust);
		char *parent = strcmp(folder, "/") ? g_path_get_dirname(folder) : NULL;
		g_free(folder);
		folder = parent;
	}
	return folder;
}

char *project_find_root(const char *start)
{
	SCOPED(error) struct error *planted = NULL;
	return find_root(start, &planted);
}

struct error *project_passed_over(const char *start)
{
	struct error *planted = NULL;
	g_free(find_root(start, &planted));
	return planted;
}

static void add_text(GPtrArray *request, const char *text)
{
	g_ptr_array_add(request, g_bytes_new(text, strlen(text)));
}

static bool is_text(GBytes *bytes, const char *text)
{
	g_autoptr(GBytes) expected = g_bytes_new_static(text, strlen(text));
	return g_bytes_equal(bytes, expected);
}

static GPtrArray *new_request(const struct project *project, const char *name)
{
	GPtrArray *request = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	add_text(request, name);
	add_text(request, project->root);
	add_text(request, project->suite);
	return request;
}

static struct error *adopt_suite(struct project *project)
{
	struct settings bundled;
	TRY(settings_load(project->suite, &bundled));
	if (!project->settings.project.default_scenario)
		project->settings.project.default_scenario = bundled.project.default_scenario;
	return bundled_suite_cache_path(project->suite, &project->suite_copy);
}

struct error *project_open(const char *root, struct project **out)
{
	SCOPED(project) struct project *project = g_new0(struct project, 1);
	project->built = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	project->suite = home_path("suite");
	project->root = root ? realpath(root, NULL) : g_strdup(project->suite);
	if (!project->root)
		return error_errno(FAULT_INPUT, "cannot open the project %s", root);
	if (!root && !project_is_root(project->suite))
		return error_hint(error_new(FAULT_INPUT, "the bundled suite is missing from %s",
					    project->suite),
				  "install the runner again, or work inside a project");
	TRY(check_trust(project->root));
	TRY(source_check_names(project->root));
	TRY(settings_load(project->root, &project->settings));

	g_autoptr(GPtrArray) request = new_request(project, "catalog");
	g_autoptr(GPtrArray) reply = NULL;
	TRY(interpreter_call(request, project->settings.project.lua_timeout_ns, &reply));
	GBytes *records = reply->pdata[0], *snapshot = reply->pdata[1];
	GBytes *uses_suite = reply->pdata[2];
	project->snapshot = g_bytes_ref(snapshot);
	if (is_text(uses_suite, "true") || !strcmp(project->root, project->suite))
		TRY(adopt_suite(project));
	TRY(catalog_read(&project->catalog, records, project->root, project->suite_copy));
	*out = g_steal_pointer(&project);
	return NULL;
}

void project_close(struct project *project)
{
	if (!project)
		return;
	catalog_clear(&project->catalog);
	g_bytes_unref(project->snapshot);
	g_hash_table_unref(project->built);
	g_free(project->root);
	g_free(project->suite);
	g_free(project->suite_copy);
	g_free(project);
}

struct settings *project_settings(struct project *project)
{
	return &project->settings;
}

const struct suite *project_suite(const struct project *project, guint index)
{
	const GArray *suites = project->catalog.suites;
	return index < suites->len ? &g_array_index(suites, struct suite, index) : NULL;
}

struct error *project_add_listed(struct project *project, const struct suite *suite,
				 bool is_partial)
{
	return error_wrap(listing_read(&project->catalog, suite, is_partial), "%s",
			  suite->program->origin);
}

void project_add_broken(struct project *project, const struct suite *suite, struct error *err)
{
	listing_add_broken(&project->catalog, suite, err);
}

const struct program *project_program(const struct project *project, const char *operation)
{
	const struct operation *found = g_hash_table_lookup(project->catalog.operations, operation);
	return found ? found->program : NULL;
}

struct error *project_prepare_root(struct project *project, const struct program *program)
{
	if (g_strcmp0(program->root, project->suite_copy) != 0)
		return NULL;
	return bundled_suite_copy(project->suite, project->suite_copy);
}

char *project_build_key(const struct program *program)
{
	return g_strconcat(program->root, "\n", program->build, NULL);
}

bool project_has_built(const struct project *project, const struct program *program)
{
	g_autofree char *key = project_build_key(program);
	return g_hash_table_contains(project->built, key);
}

void project_note_built(struct project *project, const struct program *program)
{
	g_hash_table_add(project->built, project_build_key(program));
}

struct error *project_select(struct project *project, const char *const *patterns,
			     const char *const *overrides, GPtrArray *cases)
{
	g_autoptr(GPtrArray) matched = g_ptr_array_new();
	TRY(selection_match(&project->catalog, patterns, false, matched));
	for (guint i = 0; i < matched->len; i++) {
		const struct bench_case *each = matched->pdata[i];
		TRY(override_apply(overrides, project->catalog.blocks, &each));
		matched->pdata[i] = (void *)each;
	}
	g_ptr_array_extend(cases, matched, NULL, NULL);
	return NULL;
}

struct error *project_select_listed(struct project *project, const char *const *patterns,
				    GPtrArray *cases)
{
	return selection_match(&project->catalog, patterns, true, cases);
}

struct error *project_find_case(struct project *project, const char *operation,
				const char *scenario, const char *const *overrides,
				const struct bench_case **out)
{
	TRY(selection_find(&project->catalog, operation, scenario,
			   project->settings.project.default_scenario, out));
	return override_apply(overrides, project->catalog.blocks, out);
}

static struct error *read_input(GBytes *path_bytes, const char *origin, GBytes **input)
{
	g_autofree char *path =
		g_strndup(g_bytes_get_data(path_bytes, NULL), g_bytes_get_size(path_bytes));
	// A pipe could not give the same bytes again.
	if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return error_new(FAULT_INPUT, "%s: %s is not a regular file", origin, path);
	char *data = NULL;
	size_t size = 0;
	struct error *err = file_read(path, MOST_INPUT_SIZE, &data, &size);
	if (err && !g_file_test(path, G_FILE_TEST_EXISTS))
		error_hint(err, "a string in input is a path from the project's root; to give the "
				"bytes themselves, return them from a function");
	TRY(error_wrap(err, "%s", origin));
	*input = g_bytes_new_take(data, size);
	return NULL;
}

static struct error *make_input(struct project *project, const struct bench_case *bench_case,
				GBytes **input)
{
	const struct bench_case *declared =
		catalog_find(&project->catalog, bench_case->operation, bench_case->scenario);
	if (!declared || !declared->has_input)
		return error_new(FAULT_INPUT, "the project declares none");

	g_autoptr(GPtrArray) request = new_request(project, "input");
	g_autofree char *number = g_strdup_printf("%u", declared->declaration);
	g_ptr_array_add(request, g_bytes_ref(project->snapshot));
	add_text(request, number);
	add_text(request, G_STRINGIFY(MOST_INPUT_SIZE));
	for (size_t i = 0; i < bench_case->param_count; i++) {
		add_text(request, bench_case->params[i].name);
		add_text(request, param_type_names[bench_case->params[i].type]);
		add_text(request, bench_case->params[i].text);
	}
	g_autoptr(GPtrArray) reply = NULL;
	TRY(interpreter_call(request, project->settings.project.lua_timeout_ns, &reply));
	GBytes *kind = reply->pdata[0], *content = reply->pdata[1];
	if (is_text(kind, "path"))
		return read_input(content, bench_case->origin, input);
	*input = g_bytes_ref(content);
	return NULL;
}

struct error *project_make_input(struct project *project, const struct bench_case *bench_case,
				 GBytes **input)
{
	return error_wrap(make_input(project, bench_case, input), "making the input of %s/%s",
			  bench_case->operation, bench_case->scenario);
}
