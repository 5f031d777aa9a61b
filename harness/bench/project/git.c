#include "bench/project/git.h"

#include "base/child.h"
#include "base/text.h"

#include <string.h>

struct error *git_run(const char *folder, const char *index, char **output, ...)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new();
	g_ptr_array_add(argv, "git");
	va_list words;
	va_start(words, output);
	do
		g_ptr_array_add(argv, va_arg(words, char *));
	while (argv->pdata[argv->len - 1]);
	va_end(words);

	g_auto(GStrv) environment =
		g_environ_setenv(g_get_environ(), "GIT_OPTIONAL_LOCKS", "0", TRUE);
	if (index)
		environment = g_environ_setenv(environment, "GIT_INDEX_FILE", index, TRUE);
	struct child_spec spec = { .argv = (const char *const *)argv->pdata,
				   .environment = (const char *const *)environment,
				   .folder = folder };
	TRY(child_run(&spec, output));
	if (output && g_str_has_suffix(*output, "\n"))
		*strrchr(*output, '\n') = '\0';
	return NULL;
}

struct error *git_list_files(const char *folder, const char *pathspec, char **files)
{
	return git_run(folder, NULL, files, "-c", "core.quotePath=false", "ls-files", "--cached",
		       "--others", "--exclude-standard", "--", pathspec, NULL);
}

const char *git_current_commit(const char *folder)
{
	g_autofree char *commit = NULL;
	error_free(git_run(folder, NULL, &commit, "rev-parse", "--verify", "HEAD", NULL));
	return text_intern(commit);
}

const char *git_merge_base(const char *folder, const char *one, const char *other)
{
	g_autofree char *found = NULL;
	error_free(git_run(folder, NULL, &found, "merge-base", one, other, NULL));
	return text_intern(found);
}
