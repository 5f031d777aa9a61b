#include "cli/completion.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/offers.h"
#include "cli/shell_line.h"

#include <string.h>

// A shell takes seconds to list a large matrix, and nobody could read the list.
#define MOST_OFFERS 1000

static struct offer *offer_at(const struct offers *offers, guint index)
{
	return &g_array_index(offers->list, struct offer, index);
}

static void drop_repeats(struct offers *offers)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	guint kept = 0;
	for (guint i = 0; i < offers->list->len; i++)
		if (g_hash_table_add(seen, (void *)offer_at(offers, i)->text))
			*offer_at(offers, kept++) = *offer_at(offers, i);
	g_array_set_size(offers->list, kept);
}

// Too many are each cut one character after the part that they all share.
static void thin_out(struct offers *offers)
{
	drop_repeats(offers);
	if (offers->list->len <= MOST_OFFERS)
		return;
	const char *first = offer_at(offers, 0)->text;
	size_t shared = strlen(first);
	for (guint i = 1; i < offers->list->len; i++)
		while (strncmp(first, offer_at(offers, i)->text, shared) != 0)
			shared--;
	for (guint i = 0; i < offers->list->len; i++) {
		struct offer *offer = offer_at(offers, i);
		const char *end = g_utf8_find_next_char(offer->text + shared, NULL);
		if (!offer->text[shared] || !*end)
			continue;
		g_autofree char *stem = g_strndup(offer->text, end - offer->text);
		*offer = (struct offer){ .text = text_intern(stem), .is_stem = true };
	}
	drop_repeats(offers);
}

static struct offers offers_for(const struct shell_line *line)
{
	struct offers offers = offers_none(line->current->str);
	if (line->redirects)
		offers.paths = OFFER_FILES;
	else
		offers_find(&offers, line->words, line->current->str);
	if (offers.paths == OFFER_PROGRAMS && strchr(offers.typed, '/'))
		offers.paths = OFFER_FILES;
	return offers;
}

// Bash's own file names would not start at the folder of -C.
static void add_paths(struct offers *offers)
{
	const char *slash = strrchr(offers->typed, '/'), *start = slash ? slash + 1 : offers->typed;
	g_autofree char *folder = g_strndup(offers->typed, start - offers->typed);
	g_autoptr(GPtrArray) names = folder_list(*folder ? folder : ".");
	if (g_str_equal(start, ".."))
		g_ptr_array_add(names, g_strdup(start));
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		if (!g_str_has_prefix(name, start))
			continue;
		g_autofree char *path = g_strconcat(folder, name, "/", NULL);
		bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
		if (!is_folder)
			path[strlen(path) - 1] = '\0';
		if ((is_folder || offers->paths & OFFER_FILES) && (*name != '.' || *start))
			offers_add(offers, path, NULL, is_folder);
	}
}

void completion_write_bash(GString *out, const char *text, const char *tail)
{
	SCOPED(shell_line) struct shell_line line;
	shell_line_parse(text, &line);
	SCOPED(offers) struct offers offers = offers_for(&line);
	if (offers.paths & (OFFER_FILES | OFFER_FOLDERS))
		add_paths(&offers);
	thin_out(&offers);

	bool is_one = offers.list->len == 1;
	g_string_append(out, offers.paths == OFFER_PROGRAMS	       ? "programs\n"
			     : is_one && offer_at(&offers, 0)->is_stem ? "stem\n"
								       : "words\n");
	for (guint i = 0; i < offers.list->len; i++) {
		g_autoptr(GString) keys = g_string_new(tail);
		shell_line_quote(keys, &line, offer_at(&offers, i)->text + strlen(offers.typed));
		// Readline takes a quote at either end for the one that is open, or for its mate.
		if (line.quote && is_one && keys->len && keys->str[keys->len - 1] == line.quote)
			g_string_append_c(keys, line.quote);
		if (line.quote && *keys->str == line.quote)
			g_string_prepend_c(keys, line.quote);
		g_string_append_printf(out, "%s\n", keys->str);
	}
}

void completion_write_zsh(GString *out, const char *text)
{
	SCOPED(shell_line) struct shell_line line;
	shell_line_parse(text, &line);
	SCOPED(offers) struct offers offers = offers_for(&line);
	thin_out(&offers);

	g_autofree char *folder = g_get_current_dir();
	g_string_append_printf(out, "%s\n%.*s\n%s\n",
			       offers.paths == OFFER_PROGRAMS  ? "programs"
			       : offers.paths == OFFER_FILES   ? "files"
			       : offers.paths == OFFER_FOLDERS ? "folders"
							       : "words",
			       (int)(offers.typed - line.current->str), line.current->str, folder);
	for (guint i = 0; i < offers.list->len; i++) {
		const struct offer *offer = offer_at(&offers, i);
		g_autofree char *help = offer->help ? text_printable(offer->help) : NULL;
		if (help)
			g_string_append_printf(out, "described %s:%s\n", offer->text, help);
		else
			g_string_append_printf(out, "%s %s\n", offer->is_stem ? "stem" : "word",
					       offer->text);
	}
}
