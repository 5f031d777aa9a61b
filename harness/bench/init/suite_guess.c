#include "bench/init/suite_guess.h"

#include "base/file.h"
#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

#define MOST_SOURCE_SIZE (4 << 20)
#define MOST_PYTEST_FILES 8
#define OUTPUT ".artifacts/build/"
#define CMAKE_TARGET                                                                               \
	"(?i)target_link_libraries\\s*\\(\\s*([\\w.-]+)\\s(?:[^)]*\\s)?"                           \
	"(?:benchmark::|-l)?benchmark(?:_main)?[\\s)]"
#define CMAKE_OPTION "(?i)option\\s*\\(\\s*(\\w*BENCH\\w*)\\s"
#define MAKE_TARGET "(?m)^([\\w./-]+)\\s*:[^=\\n]*\\n(?:\\t.*\\n)*\\t.*(?:-lbenchmark|libbenchmark)"

// A suite's name is used only if the project has several.
struct guess {
	const char *framework;
	char *name;
	GString *keys; // lines of Lua
};

static void guess_clear(void *pointer)
{
	struct guess *guess = pointer;
	g_free(guess->name);
	g_string_free(guess->keys, TRUE);
}

static GString *add_guess(GArray *guesses, const char *framework, const char *path)
{
	const char *name = basename(path), *dot = strrchr(name, '.');
	struct guess guess = {
		framework, g_strndup(name, dot && dot > name ? (size_t)(dot - name) : strlen(name)),
		g_string_new(NULL)
	};
	g_array_append_val(guesses, guess);
	return guess.keys;
}

static void append_string(GString *lua, const char *text)
{
	g_string_append_c(lua, '"');
	for (; *text; text++) {
		if (g_ascii_iscntrl(*text))
			g_string_append_printf(lua, "\\%03d", *text);
		else
			g_string_append_printf(lua, "%s%c", strchr("\"\\", *text) ? "\\" : "",
					       *text);
	}
	g_string_append_c(lua, '"');
}

static void append_key(GString *lua, const char *key, const char *text)
{
	g_string_append_printf(lua, "  %s = ", key);
	append_string(lua, text);
	g_string_append(lua, ",\n");
}

static void append_run(GString *lua, const char *const *words)
{
	g_string_append(lua, "  run = { ");
	for (; *words; words++) {
		append_string(lua, *words);
		g_string_append(lua, words[1] ? ", " : " },\n");
	}
}

// For each match in the files whose names fit the glob: its first group, or else its file's path.
static GPtrArray *search(const GPtrArray *paths, const char *glob, const char *pattern)
{
	GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	for (guint i = 0; i < paths->len; i++) {
		g_autofree char *text = NULL;
		if (!fnmatch(glob, basename(paths->pdata[i]), FNM_EXTMATCH) &&
		    g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR))
			error_free(file_read_text(paths->pdata[i], MOST_SOURCE_SIZE, &text));
		g_autoptr(GMatchInfo) match = NULL;
		for (g_regex_match(regex, text ? text : "", 0, &match); g_match_info_matches(match);
		     g_match_info_next(match, NULL)) {
			char *one = g_match_info_fetch(match, 1) ?: g_strdup(paths->pdata[i]);
			if (g_ptr_array_find_with_equal_func(found, one, g_str_equal, NULL))
				g_free(one);
			else
				g_ptr_array_add(found, one);
		}
	}
	return found;
}

// The deepest folder that holds all of the files, as "." or "./one/two".
static char *common_folder(const GPtrArray *files)
{
	g_autofree char *folder = g_path_get_dirname(files->pdata[0]);
	for (guint i = 0; i < files->len; i++) {
		while (strcmp(folder, ".") != 0 && !path_below(files->pdata[i], folder)) {
			g_autofree char *deeper = folder;
			folder = g_path_get_dirname(deeper);
		}
	}
	return strcmp(folder, ".") ? g_strconcat("./", folder, NULL) : g_strdup(".");
}

static void guess_dotnet(const GPtrArray *paths, GArray *guesses)
{
	g_autoptr(GPtrArray) projects =
		search(paths, "*.[cf]sproj", "(?i)Include\\s*=\\s*\"BenchmarkDotNet\"");
	for (guint i = 0; i < projects->len; i++)
		append_key(add_guess(guesses, "benchmarkdotnet", projects->pdata[i]), "project",
			   projects->pdata[i]);
}

static void guess_go(const GPtrArray *paths, GArray *guesses)
{
	g_autoptr(GPtrArray) files = search(paths, "*_test.go", "\\nfunc Benchmark\\w*\\(");
	if (!files->len)
		return;
	g_autofree char *folder = common_folder(files);
	g_autofree char *package = g_strconcat(folder, "/...", NULL);
	append_key(add_guess(guesses, "go", "go"), "package", package);
}

static void guess_pytest(const GPtrArray *paths, GArray *guesses)
{
	g_autoptr(GPtrArray) files =
		search(paths, "*.py", "def test\\w*\\((?:[^)]*[\\s,])?benchmark\\s*[,:)]");
	if (!files->len)
		return;
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	// An installed copy would be the same on both sides of a comparison.
	if (g_file_test("src", G_FILE_TEST_IS_DIR))
		g_strv_builder_add_many(words, "env", "PYTHONPATH=src", NULL);
	g_strv_builder_add_many(words, "python3", "-m", "pytest", NULL);
	g_autofree char *folder = common_folder(files);
	bool is_short = files->len <= MOST_PYTEST_FILES && !strcasestr(folder, "bench");
	bool are_collected = true;
	for (guint i = 0; i < files->len; i++)
		are_collected &=
			!fnmatch("@(test_*|*_test).py", basename(files->pdata[i]), FNM_EXTMATCH);
	for (guint i = 0; i < files->len && (is_short || !are_collected); i++)
		g_strv_builder_add(words, files->pdata[i]);
	if (!is_short && are_collected)
		g_strv_builder_add(words, folder);
	g_auto(GStrv) run = g_strv_builder_end(words);
	append_run(add_guess(guesses, "pytest-benchmark", "python"), (const char *const *)run);
}

static void add_program(GArray *guesses, const char *program, const char *build)
{
	GString *keys = add_guess(guesses, "google-benchmark", program);
	g_string_append(
		keys,
		"  -- A guess. It runs in the project's root, and must compile the benchmarks.\n");
	g_string_append_printf(keys, "  build = [=[\n    %s\n  ]=],\n", build);
	append_run(keys, (const char *[]){ program, NULL });
}

static bool guess_cmake(const GPtrArray *paths, GArray *guesses)
{
	g_autoptr(GPtrArray) targets = search(paths, "CMakeLists.txt", CMAKE_TARGET);
	g_autoptr(GPtrArray) options = search(paths, "CMakeLists.txt", CMAKE_OPTION);
	g_autoptr(GString) flags = g_string_new(NULL);
	for (guint i = 0; i < options->len; i++)
		g_string_append_printf(flags, " -D%s=ON", (char *)options->pdata[i]);
	for (guint i = 0; i < targets->len; i++) {
		const char *target = targets->pdata[i];
		g_autofree char *build = g_strdup_printf(
			"CFLAGS=$HOT_PATH_CFLAGS CXXFLAGS=$HOT_PATH_CFLAGS cmake -B " OUTPUT
			"cmake \\\n"
			"      -DCMAKE_BUILD_TYPE=Release%s \\\n"
			"      -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=\"$PWD/" OUTPUT "cmake/bin\" &&\n"
			"    cmake --build " OUTPUT "cmake --target %s -j \"$(nproc)\"",
			flags->str, target);
		g_autofree char *program = g_strconcat(OUTPUT "cmake/bin/", target, NULL);
		add_program(guesses, program, build);
	}
	return targets->len;
}

static bool guess_make(GArray *guesses)
{
	g_autoptr(GPtrArray) top = g_ptr_array_new();
	g_ptr_array_add(top, "Makefile");
	g_autoptr(GPtrArray) targets = search(top, "*", MAKE_TARGET);
	for (guint i = 0; i < targets->len; i++) {
		g_autofree char *build = g_strdup_printf(
			"make CXX=\"${CXX:-c++} $HOT_PATH_CFLAGS\" %s", (char *)targets->pdata[i]);
		g_autofree char *program = g_strconcat("./", targets->pdata[i], NULL);
		add_program(guesses, program, build);
	}
	return targets->len;
}

static void guess_google(const GPtrArray *paths, GArray *guesses)
{
	g_autoptr(GPtrArray) sources = search(paths, "*.@(cc|cpp|cxx)", "benchmark::State\\b");
	if (!sources->len || guess_cmake(paths, guesses) || guess_make(guesses))
		return;
	g_ptr_array_add(sources, NULL);
	g_autofree char *words = text_command_line((const char *const *)sources->pdata);
	g_autofree char *build =
		g_strdup_printf("c++ -O2 $HOT_PATH_CFLAGS %s -o " OUTPUT "bench \\\n"
				"      -lbenchmark_main -lbenchmark -lpthread",
				words);
	// Such a name would end the string.
	if (!strstr(words, "]=]"))
		add_program(guesses, OUTPUT "bench", build);
}

char *suite_guess(const GPtrArray *paths, GString *frameworks)
{
	g_autoptr(GArray) guesses = g_array_new(FALSE, FALSE, sizeof(struct guess));
	g_array_set_clear_func(guesses, guess_clear);
	guess_dotnet(paths, guesses);
	guess_google(paths, guesses);
	guess_pytest(paths, guesses);
	guess_go(paths, guesses);
	if (!guesses->len)
		return NULL;
	GString *lua = g_string_new(
		"-- Each benchmark is a case: see them with `profile-hot-path list`.\n");
	for (guint i = 0; i < guesses->len; i++) {
		const struct guess *guess = &g_array_index(guesses, struct guess, i);
		g_string_append(lua, "\nsuite {\n");
		append_key(lua, "framework", guess->framework);
		if (guesses->len > 1)
			append_key(lua, "name", guess->name);
		g_string_append_printf(lua, "%s}\n", guess->keys->str);
		if (!i || guess->framework != guess[-1].framework)
			g_string_append_printf(frameworks, "%s%s", i ? ", " : "", guess->framework);
	}
	return g_string_free(lua, FALSE);
}
