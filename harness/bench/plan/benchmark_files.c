#include "bench/plan/benchmark_files.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "bench/plan/tree_diff.h"
#include "bench/project/catalog.h"
#include "bench/project/git.h"

#include <string.h>
#include <sys/stat.h>

#define LARGEST_SOURCE (16 << 20)
#define BENCHMARK_FOLDER "(?i)(^|[/.])(bench(es|marks?)?|perf)/"
#define TEST_FOLDER "(?i)(^|/)(tests?|test_?data|fixtures|scenarios)/"
#define NOT_OURS "^(\\..*|node_modules|site-packages|__pycache__|obj|CMakeFiles)$"

static void find_declared(struct benchmark_files *files)
{
	const struct comparison_side *head = &files->sides[HEAD];
	const char *setting = project_settings(head->project)->project.benchmark_files;
	g_auto(GStrv) pathspecs = g_strsplit(setting ?: "", ",", -1);
	for (char **pathspec = pathspecs; *pathspec; pathspec++) {
		g_autofree char *names = NULL;
		if (*g_strstrip(*pathspec))
			error_free(git_list_files(head->root, *pathspec, &names));
		for (char *rest = names, *name; (name = strsep(&rest, "\n"));)
			g_hash_table_add(files->declared, (void *)text_intern(name));
	}
}

void benchmark_files_open(struct benchmark_files *files, const struct comparison_side sides[SIDES])
{
	*files = (struct benchmark_files){ sides, g_ptr_array_new(),
					   .declared = g_hash_table_new(NULL, NULL) };
	SCOPED(tree_diff) struct tree_diff trees;
	tree_diff_open(&trees, sides);
	if (strcmp(sides[BASE].root, sides[HEAD].root) != 0)
		tree_diff_compare_sources(&trees);
	GHashTableIter each;
	g_hash_table_iter_init(&each, trees.changed);
	for (void *inside; g_hash_table_iter_next(&each, &inside, NULL);) {
		g_autofree char *whole = g_build_filename(trees.tops[HEAD], inside, NULL);
		const char *path = path_below(whole, sides[HEAD].root);
		if (path && *path && !g_str_has_prefix(path, ".artifacts") &&
		    !g_file_test(whole, G_FILE_TEST_IS_DIR))
			g_ptr_array_add(files->changed, (void *)text_intern(path));
	}
	g_ptr_array_sort(files->changed, text_compare);
	if (files->changed->len)
		find_declared(files);
}

void benchmark_files_cleanup(struct benchmark_files *files)
{
	g_clear_pointer(&files->changed, g_ptr_array_unref);
	g_clear_pointer(&files->declared, g_hash_table_unref);
	for (enum side side = BASE; side < SIDES; side++)
		g_clear_pointer(&files->sources[side], g_ptr_array_unref);
}

bool benchmark_files_is_data(const struct benchmark_files *files, const char *path)
{
	// Each side keeps its own declarations and settings.
	if (pattern_fits("(?i)^scenarios/.*\\.lua$|^hot-path\\.ini$", path))
		return false;
	return strstr(path, "testdata/") ||
	       (!definitions_language(path) &&
		(pattern_fits(BENCHMARK_FOLDER, path) || pattern_fits(TEST_FOLDER, path) ||
		 g_hash_table_contains(files->declared, path)));
}

// A project that refers to no other has the code under test among its own files.
static bool is_in_benchmark_project(const struct suite *suite, const char *path)
{
	g_autofree char *project = g_canonicalize_filename(suite->program->run[1], "/");
	g_autofree char *folder = g_path_get_dirname(project);
	if (!path_below(path, folder + 1) || !folder[1])
		return false;
	g_autofree char *text = file_peek("%s%s", suite->program->root, project);
	return text && strstr(text, "<ProjectReference");
}

bool benchmark_files_is_source(const struct benchmark_files *files, const struct suite *suite,
			       const struct source *source)
{
	const char *path = source->path;
	enum runtime runtime = suite ? suite->program->runtime : RUNTIME_COUNT;
	bool is_declared = g_hash_table_contains(files->declared, path);
	if (runtime == RUNTIME_GO)
		return source->language == LANGUAGE_GO &&
		       (is_declared || g_str_has_suffix(path, "_test.go"));
	if (runtime == RUNTIME_PYTHON)
		return source->language == LANGUAGE_PYTHON &&
		       (is_declared || pattern_fits(BENCHMARK_FOLDER, path) ||
			pattern_fits(TEST_FOLDER, path) ||
			pattern_fits(
				"(^|/)((test|bench)[^/]*|conftest|[^/]*_(test|bench\\w*))\\.py$",
				path) ||
			pattern_fits("def \\w+\\([^)]*\\bbenchmark\\b", source->text));
	if (runtime == RUNTIME_DOTNET)
		return pattern_fits("\\.[cf]s$", path) &&
		       (is_declared ||
			pattern_fits("BenchmarkDotNet|\\[<?Benchmark\\b", source->text) ||
			is_in_benchmark_project(suite, path));
	if (runtime == RUNTIME_NODE)
		return source->language == LANGUAGE_OTHER &&
		       (is_declared || pattern_fits(BENCHMARK_FOLDER "|\\.bench(mark)?\\.", path));
	if (runtime == RUNTIME_NATIVE && source->language == LANGUAGE_RUST)
		return is_declared || pattern_fits(BENCHMARK_FOLDER, path) ||
		       pattern_fits(CRITERION_MACRO, source->text);
	if (runtime == RUNTIME_NATIVE)
		return source->language == LANGUAGE_C &&
		       (is_declared || pattern_fits(BENCHMARK_FOLDER, path) ||
			pattern_fits("benchmark/benchmark\\.h|benchmark::State|\\bBENCHMARK\\(",
				     source->text));
	return is_declared || g_str_has_prefix(path, "scenarios/");
}

static void source_free(void *data)
{
	struct source *source = data;
	if (source && source->definitions)
		g_ptr_array_unref(source->definitions);
	g_free(source ? source->text : NULL);
	g_free(source);
}

// NULL if it is no source, or cannot be read.
static struct source *source_read(const char *root, const char *path)
{
	struct source source = { .language = definitions_language(path) };
	g_autofree char *whole = g_build_filename(root, path, NULL);
	if (source.language && g_file_test(whole, G_FILE_TEST_IS_REGULAR))
		error_free(file_read_text(whole, LARGEST_SOURCE, &source.text));
	source.path = source.text ? text_intern(path) : NULL;
	return source.text ? g_memdup2(&source, sizeof source) : NULL;
}

bool benchmark_files_may_differ(const struct benchmark_files *files, const struct suite *suite)
{
	bool may = false;
	for (guint i = 0; i < files->changed->len && !may; i++) {
		const char *path = files->changed->pdata[i];
		may = !definitions_language(path) || benchmark_files_is_data(files, path);
		for (enum side side = BASE; side < SIDES && !may; side++) {
			struct source *source = source_read(files->sides[side].root, path);
			may = source && benchmark_files_is_source(files, suite, source);
			source_free(source);
		}
	}
	return may;
}

static void add_sources(GPtrArray *sources, const char *root, const char *folder)
{
	g_autofree char *whole = g_build_filename(root, folder, NULL);
	g_autoptr(GPtrArray) names = folder_list(whole);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
		g_autofree char *inner = g_build_filename(root, path, NULL);
		struct stat status;
		if (pattern_fits(NOT_OURS, names->pdata[i]) || lstat(inner, &status))
			continue;
		struct source *source = source_read(root, path);
		if (source)
			g_ptr_array_add(sources, source);
		else if (S_ISDIR(status.st_mode) && strcmp(names->pdata[i], "testdata") != 0)
			add_sources(sources, root, path);
	}
}

const GPtrArray *benchmark_files_sources(struct benchmark_files *files, enum side side)
{
	if (!files->sources[side]) {
		files->sources[side] = g_ptr_array_new_with_free_func(source_free);
		add_sources(files->sources[side], files->sides[side].root, "");
	}
	return files->sources[side];
}

const GPtrArray *benchmark_files_definitions(struct source *source)
{
	if (!source->definitions)
		source->definitions = definitions_read(source->language, source->text);
	return source->definitions;
}
