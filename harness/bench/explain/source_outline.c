#include "bench/explain/source_outline.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

#define TAB_COLUMNS 8
#define NO_INDENTATION G_MAXUINT
#define TYPE_HEAD "\\b(?:class|struct|union|enum|record|interface|type)\\s+(\\w+)"
#define HEAD_LIKE_C                                                                                \
	"^(?!.*\\b(?:class|record) "                                                               \
	")[^=#]*?[\\w>*&\\]][\\s*&:]+(?!__attribute__)(\\w+)(?:<[\\w, "                            \
	"]*>)?\\((?:[^;]*$|.*(?:{|=>))"
#define LAMBDA_HEAD "\\bfunc\\s*\\(|=>|\\[[&=\\w, ]*\\]\\s*[({]|\\bfunction\\s*\\(|\\)\\s*->\\s*{"

static unsigned columns_of(const char *line)
{
	unsigned columns = 0;
	for (; *line == ' ' || *line == '\t'; line++)
		columns += *line == '\t' ? TAB_COLUMNS : 1;
	return columns;
}

// Some lines' indentation says nothing: a blank, a lone brace, a label.
static unsigned indentation_of(const char *line)
{
	return pattern_fits("^\\s*([#{)]|(?!else|try|finally|except)\\w+:\\s*$|$)", line)
		       ? NO_INDENTATION
		       : columns_of(line);
}

// The first group of a pattern. Interned, or NULL.
static const char *captured(const char *pattern, const char *text)
{
	g_autoptr(GMatchInfo) match = NULL;
	if (!text || !g_regex_match(pattern_compiled(pattern), text, 0, &match))
		return NULL;
	g_autofree char *group = g_match_info_fetch(match, 1);
	return text_intern(group);
}

const char *source_outline_word(const char *function)
{
	// C#'s local functions, iterators, constructors and properties.
	const char *word =
		captured("(?|>g__(\\w+)\\||<(\\w+)>d__|(\\w+)(?:\\[.*\\])?::\\.c?ctor\\b|"
			 "::[gs]et_(\\w+)\\()",
			 function);
	if (word)
		return word;
	g_autofree char *plain = g_regex_replace_literal(
		pattern_compiled("(<(?:[^<>]|(?1))*>)|(\\[(?:[^][]|(?2))*\\])|"
				 "\\([^()]*\\)(?=\\.|::)"),
		function, -1, 0, "", 0, NULL);
	return captured("^[^(]*?([\\w\\x80-\\xff]+)\\s*(?:\\(|$)", plain);
}

static bool is_in_word(char letter)
{
	return g_ascii_isalnum(letter) || letter == '_';
}

bool source_outline_mentions(const char *code, const char *word)
{
	for (const char *at = code; word && *word && at && (at = strstr(at, word)); at++)
		if ((at == code || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)]))
			return true;
	return false;
}

uint32_t source_outline_parent(const struct source_diff *diff, enum side side, uint32_t line)
{
	const char *code = source_diff_code(diff, side, line);
	unsigned own = code ? indentation_of(code) : 0;
	while (own && --line) {
		code = source_diff_code(diff, side, line);
		// The cheap test comes first, since a table may have thousands of lines.
		if (columns_of(code) < own && indentation_of(code) < own)
			return line;
	}
	return 0;
}

// Of this line and those that it is inside, the outermost that names the function, since an inner
// one is a call of itself. For a lambda, the innermost that starts one.
static uint32_t head_above(const struct source_diff *diff, enum side side, const char *function,
			   uint32_t line)
{
	bool is_lambda = pattern_fits("\\.func\\d|>b__|lambda|operator\\(\\)", function);
	const char *word = source_outline_word(function);
	if (!is_lambda && !word)
		return 0;
	g_autofree char *pattern =
		is_lambda ? g_strdup(LAMBDA_HEAD)
			  : g_strconcat("^(?!\\s*(?:if|for|while|return|switch|else)\\b)"
					"(?:.*(?<![\\w.>])",
					word,
					"(?!\\w)(?:[^;]*$|\\([^()]*\\)\\s*(?:=>|{))|[^=(]*::", word,
					"\\s*\\([^;]*$)", NULL);
	uint32_t head = 0;
	for (; source_diff_code(diff, side, line) && !(head && is_lambda);
	     line = source_outline_parent(diff, side, line)) {
		const char *code = source_diff_code(diff, side, line);
		if (g_regex_match_simple(pattern, code, G_REGEX_RAW, 0) &&
		    !pattern_fits(
			    "^[^(]*\\b(class|struct|namespace|record)\\s+[\\w.]+\\s*([:{<]|$)",
			    code))
			head = line;
	}
	return head;
}

const char *source_outline_word_at(const struct source_diff *diff, enum side side, uint32_t line)
{
	const char *word = NULL;
	for (; line; line = source_outline_parent(diff, side, line))
		word = captured(HEAD_LIKE_C, source_diff_code(diff, side, line)) ?: word;
	return word;
}

static bool is_head_like_c(const struct source_diff *diff, enum side side, uint32_t line,
			   const char *word)
{
	return captured(HEAD_LIKE_C, source_diff_code(diff, side, line)) == word &&
	       !source_outline_word_at(diff, side, source_outline_parent(diff, side, line));
}

static bool is_python_head(const struct source_diff *diff, enum side side, uint32_t line,
			   const char *function)
{
	g_autoptr(GString) name = g_string_new(NULL);
	for (; line; line = source_outline_parent(diff, side, line)) {
		const char *code = source_diff_code(diff, side, line);
		const char *part =
			captured("^\\s*(?:async\\s+)?(?:def|class)\\s+([^\\s(:[]+)", code);
		if (!part && !name->len)
			return false;
		if (part && name->len)
			g_string_prepend(name,
					 pattern_fits("^\\s*class\\b", code) ? "." : ".<locals>.");
		g_string_prepend(name, part ?: "");
	}
	return !strcmp(name->str, function);
}

static struct line_range range_from(const struct source_diff *diff, enum side side, uint32_t head)
{
	struct line_range range = { head, head, head };
	unsigned outside = indentation_of(source_diff_code(diff, side, head));
	const char *code;
	for (uint32_t line = head + 1; (code = source_diff_code(diff, side, line)); line++) {
		unsigned columns = indentation_of(code);
		if (columns != NO_INDENTATION &&
		    (columns > outside || (columns == outside && pattern_fits("^\\s*}", code))))
			range.last = line;
		if (columns <= outside)
			break;
	}
	while (pattern_fits("^\\s*[@[]", source_diff_code(diff, side, range.first - 1) ?: ""))
		range.first--;
	return range;
}

struct line_range source_outline_function(const struct source_diff *diff, enum side side,
					  const char *function, uint32_t line)
{
	if (line) {
		uint32_t head = head_above(diff, side, function, line);
		struct line_range range =
			head ? range_from(diff, side, head) : (struct line_range){ line, line, 0 };
		range.last = MAX(range.last, line);
		return range;
	}
	// Of several with the name, an edited one; or the last, which in Python is the one that
	// runs.
	const char *word = source_outline_word(function), *code;
	struct line_range range = { 0 };
	for (line = 1; (code = source_diff_code(diff, side, line)); line++) {
		if (!source_outline_mentions(code, word) ||
		    !(source_diff_is_python(diff) ? is_python_head(diff, side, line, function)
						  : is_head_like_c(diff, side, line, word)))
			continue;
		range = range_from(diff, side, line);
		if (source_diff_has_edit(diff, side, range.first, range.last))
			break;
	}
	return range;
}

static const char *defined_on(const char *code)
{
	return captured("^\\s*(?|#\\s*define\\s+(\\w+)|"
			"(?:var|let|type)\\s+(\\w+)|"
			"const\\s+(\\w+)\\s+\\w+\\s*=[^;{]+$|" // Go, with a type
			"(\\w+)\\s*:[^:=]+=|"		       // Python, with a type
			"[^=(]*?(\\w+)\\s*(?:\\[[^]]*\\]\\s*)*[=;]|"
			"(\\w+)\\s+[\\w.[\\]*]+\\s*$)", // a field in Go
			code);
}

const char *source_outline_definition(const struct source_diff *diff, enum side side, uint32_t line)
{
	const char *name = NULL;
	for (; line; line = source_outline_parent(diff, side, line)) {
		const char *code = source_diff_code(diff, side, line) ?: "";
		if (pattern_fits("^\\s*(import|from|package|namespace|using [\\w. ]+;)(?!\\w)",
				 code))
			break;
		const char *type = captured("^[^(=]*" TYPE_HEAD "[^;]*$", code);
		if (!type && pattern_fits("^(?!\\s*(#|(const|var) \\())[^=]*\\(", code))
			return NULL;
		name = name ?: type ?: defined_on(code);
	}
	return name;
}
