#include "cli/completion/shell_line.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"
#define SPECIAL_IN_DOUBLE_QUOTES "\"$`\\"

// Returns how much of `text`, which starts with $, it took.
static size_t expand_variable(GString *word, const char *text)
{
	size_t braces = text[1] == '{', length = strspn(text + 1 + braces, NAME_CHARACTERS);
	g_autofree char *name = g_strndup(text + 1 + braces, length);
	const char *value = length ? g_getenv(name) : NULL;
	if (!value || (braces && text[2 + length] != '}')) {
		g_string_append_c(word, '$');
		return 1;
	}
	g_string_append(word, value);
	return 1 + length + 2 * braces;
}

// Returns how much of `text` it took into the current word.
static size_t take(struct shell_line *line, const char *text)
{
	if (line->quote ? *text == line->quote : *text == '\'' || *text == '"') {
		line->quote = (char)(line->quote ? 0 : *text);
		return 1;
	}
	if (line->quote != '\'' && *text == '$')
		return expand_variable(line->current, text);
	if (line->quote != '\'' && *text == '\\') {
		line->escapes = !text[1];
		if (line->escapes)
			return 1;
		if (!line->quote || strchr(SPECIAL_IN_DOUBLE_QUOTES, text[1])) {
			g_string_append_c(line->current, text[1]);
			return 2;
		}
	}
	g_string_append_c(line->current, *text);
	return 1;
}

void shell_line_parse(const char *text, struct shell_line *line)
{
	*line = (struct shell_line){ .words = g_ptr_array_new_with_free_func(g_free),
				     .current = g_string_new(NULL) };
	bool in_word = false;
	while (*text) {
		if (line->quote || !strchr(" \t\n<>", *text)) {
			bool is_home = !in_word && g_str_has_prefix(text, "~/");
			if (is_home)
				g_string_append(line->current, g_get_home_dir());
			text += is_home ? 1 : take(line, text);
			in_word = true;
			continue;
		}
		if (in_word && !line->redirects)
			g_ptr_array_add(line->words, g_strdup(line->current->str));
		line->redirects = *text == '<' || *text == '>' || (line->redirects && !in_word);
		g_string_truncate(line->current, 0);
		in_word = false;
		text++;
	}
}

void shell_line_cleanup(struct shell_line *line)
{
	g_ptr_array_unref(line->words);
	g_string_free(line->current, TRUE);
}

void shell_line_quote(GString *out, const struct shell_line *line, const char *text)
{
	char quote = line->quote;
	for (const char *at = text; *at; at++) {
		bool is_plain = (guchar)*at >= 0x80 || strchr(NAME_CHARACTERS "%+,-./:=", *at);
		bool is_escaped = at == text && line->escapes;
		// No backslash protects these inside their quotes, so the quotes pause.
		if ((quote == '\'' && *at == '\'') || (quote == '"' && *at == '!'))
			g_string_append_printf(out, "%c\\%c%c", quote, *at, quote);
		else if (!is_escaped && quote != '\'' &&
			 (quote ? strchr(SPECIAL_IN_DOUBLE_QUOTES, *at) != NULL : !is_plain))
			g_string_append_printf(out, "\\%c", *at);
		else
			g_string_append_c(out, *at);
	}
}
