#include "bench/plan/self_timing.h"

#include <string.h>

static const struct framework {
	const char *name;
	const char *in_program; // text that its programs hold, or NULL
	const char *in_words;	// a pattern that its command lines match, or NULL
	const char *fixed;	// one that they match if the iterations are fixed, or NULL
} frameworks[] = {
	{ "Google Benchmark", "libbenchmark.so", NULL, "--benchmark_min_time=[0-9]+x" },
	{ "Google Benchmark", "--benchmark_min_time=", NULL, "--benchmark_min_time=[0-9]+x" },
	{ "Go's testing package", NULL, "(-test\\.bench|\\bgo test .*-bench)[= ]",
	  "benchtime[= ][0-9]+x" },
	{ "pytest-benchmark", NULL, "pytest.* --benchmark-", "--benchmark-(disable|skip)" },
};

static bool matches(const char *pattern, const char *line)
{
	return pattern && g_regex_match_simple(pattern, line, G_REGEX_RAW, 0);
}

static bool program_holds(const struct launch *launch, const char *line, const char *text)
{
	g_auto(GStrv) words = g_strsplit_set(line, " \t\n;|&()", -1);
	for (char **word = words; *word; word++) {
		g_autofree char *path =
			g_canonicalize_filename(*word, launch->bench_case->program->root);
		if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || access(path, X_OK))
			continue;
		g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
		if (file && g_mapped_file_get_length(file) &&
		    memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), text,
			   strlen(text)))
			return true;
	}
	return false;
}

const char *self_timing_framework(const struct launch *launch)
{
	const struct program *program = launch->bench_case->program;
	if (!program->is_command || program->is_of_suite || launch->runs_once)
		return NULL;
	g_autofree char *line = g_strjoinv(" ", launch->argv);
	for (const struct framework *one = frameworks; one < frameworks + G_N_ELEMENTS(frameworks);
	     one++)
		if (!matches(one->fixed, line) &&
		    (one->in_program ? program_holds(launch, line, one->in_program)
				     : matches(one->in_words, line)))
			return one->name;
	return NULL;
}
