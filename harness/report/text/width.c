#include "report/text/width.h"

#include "base/pattern.h"

#include <stdbool.h>
#include <string.h>

#define CUT_MARK "..."
#define CUT_MARK_WIDTH (sizeof CUT_MARK - 1)

static size_t character_width(const char *at)
{
	gunichar character = g_utf8_get_char(at);
	if (g_unichar_iszerowidth(character))
		return 0;
	return g_unichar_iswide(character) ? 2 : 1;
}

size_t width_of(const char *text)
{
	size_t width = 0;
	for (const char *at = text; *at; at = g_utf8_next_char(at))
		width += character_width(at);
	return width;
}

char *width_keep_start(const char *text, size_t columns)
{
	if (width_of(text) <= columns)
		return g_strdup(text);
	const char *end = text;
	for (size_t used = CUT_MARK_WIDTH; (used += character_width(end)) <= columns;)
		end = g_utf8_next_char(end);
	return g_strdup_printf("%.*s%.*s", (int)(end - text), text, (int)columns, CUT_MARK);
}

char *width_keep_end(const char *text, size_t columns)
{
	size_t width = width_of(text);
	if (width <= columns)
		return g_strdup(text);
	for (; *text && width + CUT_MARK_WIDTH > columns; text = g_utf8_next_char(text))
		width -= character_width(text);
	return g_strdup_printf("%.*s%s", (int)columns, CUT_MARK, text);
}

// Empties each outermost pair of brackets. Those that spell an operator are not brackets, and a
// pair that opens the name is Rust's `<Type as Trait>`, which is worth keeping. So is one after a
// dot: Go's `(*Type)`, or Python's `<locals>`.
static char *hollowed(const char *name, char open, char close)
{
	GString *out = g_string_new(NULL);
	size_t depth = 0;
	for (const char *at = name; *at; at++) {
		size_t plain = 0;
		if (g_str_has_prefix(at, "operator"))
			plain = strlen("operator") + strspn(at + strlen("operator"), "<>=-");
		else if (g_str_has_prefix(at, "()") || g_str_has_prefix(at, "->"))
			plain = 2;
		if (plain) {
			g_string_append_len(out, at, depth ? 0 : (gssize)plain);
			at += plain - 1;
		} else if (*at == open && at > name && (depth || at[-1] != '.')) {
			if (!depth++)
				g_string_append_printf(out, "%c" CUT_MARK "%c", open, close);
		} else if (depth) {
			depth -= *at == close;
		} else {
			g_string_append_c(out, *at);
		}
	}
	return g_string_free(out, FALSE);
}

// Only the end tells two members of one package apart, and two tests of one function.
static char *keep_last_part(const char *name, size_t columns)
{
	const char *scope_end = g_strrstr(name, "::"), *last = name;
	if (scope_end)
		last = scope_end + strlen("::");
	else
		for (const char *at = name; *at && *at != ' '; at++)
			last = *at == '.' && at[1] != '.' && at > name && at[-1] != '.' ? at + 1
											: last;
	if (width_of(last) + CUT_MARK_WIDTH <= columns)
		return width_keep_end(name, columns);
	if (width_of(last) <= columns || columns < 2 * CUT_MARK_WIDTH)
		return width_keep_start(last, columns);
	g_autofree char *end = width_keep_end(last, (columns + CUT_MARK_WIDTH + 1) / 2);
	g_autofree char *start = width_keep_start(last, columns - width_of(end) + CUT_MARK_WIDTH);
	return g_strconcat(start, end + CUT_MARK_WIDTH, NULL);
}

char *width_fit_name(const char *name, size_t columns)
{
	if (width_of(name) <= columns)
		return g_strdup(name);
	// A Go package keeps its own name, with any version after it.
	g_autofree char *without_path = g_regex_replace_literal(
		pattern_compiled("^(?:[\\w.~%-]+/)+(?!v\\d+\\.)(?=[\\w~%/-]+\\.)"), name, -1, 0, "",
		0, NULL);
	name = without_path ?: name;
	if (width_of(name) <= columns)
		return g_strdup(name);
	g_autofree char *without_parameters = hollowed(name, '(', ')');
	if (width_of(without_parameters) <= columns)
		return g_steal_pointer(&without_parameters);
	g_autofree char *bare = hollowed(without_parameters, '<', '>');
	g_autofree char *plain =
		strstr(bare, "[go.shape.") ? hollowed(bare, '[', ']') : g_strdup(bare);
	return keep_last_part(plain, columns);
}

void width_wrap(GString *out, const char *lead, const char *text)
{
	g_auto(GStrv) words = g_strsplit(text, " ", -1);
	size_t margin = width_of(lead), used = margin;
	g_string_append(out, lead);
	for (char **word = words; *word; word++) {
		size_t width = width_of(*word);
		bool first = word == words;
		if (!first && used + 1 + width > WIDTH_SCREEN) {
			g_string_append_printf(out, "\n%*s", (int)margin, "");
			used = margin;
		} else if (!first) {
			g_string_append_c(out, ' ');
			used++;
		}
		g_string_append(out, *word);
		used += width;
	}
	g_string_append_c(out, '\n');
}
