#include "bench/bisect/commit_line.h"

#include "base/text.h"
#include "bench/project/git.h"

#include <string.h>

static void add_words(GPtrArray *commits, char *line)
{
	for (char *word; (word = strsep(&line, " \n"));)
		if (*word)
			g_ptr_array_add(commits, (void *)text_intern(word));
}

static const char *parent_on_line(GHashTable *between, const char *commit, const char *first)
{
	const GPtrArray *family = g_hash_table_lookup(between, commit);
	for (guint i = 1; family && i < family->len; i++)
		if (family->pdata[i] == first || g_hash_table_contains(between, family->pdata[i]))
			return family->pdata[i];
	return NULL;
}

struct error *commit_line_find(const char *folder, const char *first, const char *last,
			       GPtrArray *line)
{
	g_autofree char *listed = NULL;
	TRY(git_run(folder, NULL, &listed, "rev-list", "--ancestry-path", "--parents", last,
		    "--not", first, "--", NULL));
	g_autoptr(GHashTable) between =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	for (char *rest = listed, *row; (row = strsep(&rest, "\n")) && *row;) {
		GPtrArray *family = g_ptr_array_new();
		add_words(family, row);
		g_hash_table_insert(between, family->pdata[0], family);
	}
	g_autoptr(GPtrArray) backwards = g_ptr_array_new();
	for (const char *commit = last; commit != first;
	     commit = parent_on_line(between, commit, first)) {
		if (!commit)
			return error_hint(
				error_new(FAULT_INPUT, "%.12s is not an ancestor of %.12s", first,
					  last),
				"give the older commit first; for two branches, give their "
				"git merge-base");
		g_ptr_array_add(backwards, (void *)commit);
	}
	g_ptr_array_add(line, (void *)first);
	for (guint i = backwards->len; i--;)
		g_ptr_array_add(line, backwards->pdata[i]);
	return NULL;
}

static char *describe(const char *folder, const char *commit, const char *format)
{
	char *text = NULL;
	error_free(git_run(folder, NULL, &text, "log", "-1", "--no-show-signature", format, commit,
			   "--", NULL));
	return text ? text : g_strdup("");
}

GPtrArray *commit_parents(const char *folder, const char *commit)
{
	GPtrArray *parents = g_ptr_array_new();
	g_autofree char *words = describe(folder, commit, "--format=%P");
	add_words(parents, words);
	return parents;
}

const char *commit_title(const char *folder, const char *commit)
{
	g_autofree char *subject = describe(folder, commit, "--format=%s");
	g_autofree char *title = g_strdup_printf("%.12s %s", commit, subject);
	g_autofree char *printable = text_printable(title);
	return text_intern(printable);
}
