#include "bench/project/ancestry.h"

#include "base/child.h"

#include <string.h>

// The lines that git prints, or NULL if it fails.
static char **git_lines(const char *folder, GStrvBuilder *words)
{
	g_auto(GStrv) argv = g_strv_builder_end(words);
	struct child_spec spec = { .argv = (const char *const *)argv, .folder = folder };
	g_autofree char *output = NULL;
	SCOPED(error) struct error *err = child_run(&spec, &output);
	return err ? NULL : g_strsplit(g_strchomp(output), "\n", -1);
}

static char **full_names(const char *folder, const char *const *commits, size_t count)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_strv_builder_add_many(words, "git", "rev-parse", NULL);
	for (size_t i = 0; i < count; i++) {
		// They come from files, and git would take other text for an option or a range.
		if (!commits[i] || commits[i][strspn(commits[i], "0123456789abcdefABCDEF")])
			return NULL;
		g_autofree char *word = g_strconcat(commits[i], "^{commit}", NULL);
		g_strv_builder_add(words, word);
	}
	return git_lines(folder, words);
}

bool ancestry_place(const char *folder, const char *const *commits, size_t count, size_t *places)
{
	g_auto(GStrv) names = full_names(folder, commits, count);
	if (!names || g_strv_length(names) != count)
		return false;

	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_strv_builder_add_many(words, "git", "rev-list", "--date-order", "--reverse", NULL);
	g_strv_builder_addv(words, (const char **)names);
	g_strv_builder_add(words, "--");
	g_auto(GStrv) ancestors = git_lines(folder, words);
	if (!ancestors)
		return false;

	g_autoptr(GHashTable) place_of = g_hash_table_new(g_str_hash, g_str_equal);
	for (size_t i = 0; ancestors[i]; i++)
		g_hash_table_insert(place_of, ancestors[i], GSIZE_TO_POINTER(i));
	for (size_t i = 0; i < count; i++)
		places[i] = GPOINTER_TO_SIZE(g_hash_table_lookup(place_of, names[i]));
	return true;
}
