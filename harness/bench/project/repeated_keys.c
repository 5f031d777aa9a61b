#include "bench/project/repeated_keys.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

// A key is checked against this many before it. A table with more is generated data.
#define KEYS_COMPARED 64
#define MOST_WARNINGS 10

struct token {
	const char *text;
	int length;
	unsigned line;
};

// Braces, or a block of statements, in which `a, b = 1, 2` has no keys.
struct scope {
	bool is_table;
	guint first_key;
};

// The end of the [[long bracket]] that opens here, or NULL if none does.
static const char *long_bracket_end(const char *at)
{
	size_t level = *at == '[' ? strspn(at + 1, "=") : 0;
	if (*at != '[' || at[level + 1] != '[')
		return NULL;
	for (at += level + 2; *(at = strchrnul(at, ']')); at++)
		if (strspn(at + 1, "=") == level && at[level + 1] == ']')
			return at + level + 2;
	return at;
}

static const char *token_end(const char *at)
{
	const char *end = at + 1;
	if (g_ascii_isalnum(*at) || *at == '_') {
		while (g_ascii_isalnum(*end) || *end == '_')
			end++;
		return end;
	}
	if (*at == '"' || *at == '\'') {
		while (*end && *end != *at)
			end += 1 + (*end == '\\' && end[1]);
		return end + (*end != '\0');
	}
	if (at[0] == '-' && at[1] == '-')
		return long_bracket_end(at + 2) ?: at + strcspn(at, "\r\n");
	return long_bracket_end(at) ?: end + (at[0] == '=' && at[1] == '=');
}

// The next token that is not white space or a comment. Its text is empty at the end.
static struct token next_token(const char **at, unsigned *line)
{
	while (**at) {
		struct token token = { *at, (int)(token_end(*at) - *at), *line };
		for (; *at < token.text + token.length; ++*at)
			*line += **at == '\n' || (**at == '\r' && (*at)[1] != '\n');
		if (!g_ascii_isspace(*token.text) && (*token.text != '-' || token.length == 1))
			return token;
	}
	return (struct token){ .text = "" };
}

static bool is(struct token token, const char *text)
{
	return *token.text == *text && !strncmp(token.text, text, token.length) &&
	       !text[token.length];
}

static const struct token *find_key(const GArray *keys, guint first, struct token key)
{
	for (guint i = keys->len; i > first && keys->len - i < KEYS_COMPARED; i--) {
		const struct token *earlier = &g_array_index(keys, struct token, i - 1);
		if (earlier->length == key.length && !memcmp(earlier->text, key.text, key.length))
			return earlier;
	}
	return NULL;
}

void repeated_keys_report(const char *source, const char *label, FILE *out)
{
	g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(struct token));
	g_autoptr(GArray) outer = g_array_new(FALSE, FALSE, sizeof(struct scope));
	struct scope scope = { 0 };
	struct token previous = { .text = "" }, token;
	unsigned line = 1, warnings = 0;
	for (; (token = next_token(&source, &line)).length; previous = token) {
		if (is(token, "{") || is(token, "function") || is(token, "do") || is(token, "if")) {
			g_array_append_val(outer, scope);
			scope = (struct scope){ is(token, "{"), keys->len };
		} else if ((is(token, "}") || is(token, "end")) && outer->len) {
			g_array_set_size(keys, scope.first_key);
			scope = g_array_index(outer, struct scope, outer->len - 1);
			g_array_set_size(outer, outer->len - 1);
		} else if (is(token, "=") && scope.is_table && !is(previous, "]")) {
			const struct token *earlier = find_key(keys, scope.first_key, previous);
			if (earlier && warnings++ < MOST_WARNINGS)
				fprintf(out,
					"profile-hot-path: warning: %s:%u: the key \"%.*s\" is "
					"repeated, so its value on line %u is lost\n",
					label, previous.line, previous.length, previous.text,
					earlier->line);
			g_array_append_val(keys, previous);
		}
	}
}
