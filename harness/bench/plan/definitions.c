#include "bench/plan/definitions.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

#define DEEPEST_CONTAINER 16
#define QUOTED "\"(?:[^\"\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\n]++|\\\\.)*+'"
#define SLASHES "//[^\n]*+|/\\*.*?\\*/"
// What the first group matches is left out.
#define TOKENS(comment, string) "(?s)(" comment "|\\\\\n)|" string "|\\d[\\w.']*+|\\w++|\\S"
#define BODY "\\) [^;=(]*\\{ |= > |^# define \\w+ \\("
#define WORKER "\\b(?:HP_[A-Z]+|hot_path|HotPath)\\b"

// All but `tokens` are matched with a definition's text.
static const struct syntax {
	const char *tokens;
	const char *harness, *implied;
	const char *timed_from; // what follows it may run in the timed loop
	const char *container;	// its group is the class's name
	const char *code;
	const char *ignored; // it only lists other definitions; may be NULL
} syntaxes[] = {
	[LANGUAGE_C] = { TOKENS(SLASHES, "R\"(\\w*)\\(.*?\\)\\2\"|" QUOTED),
			 "\\bState & (\\w+) .*(?:: \\1 \\)|KeepRunning)|"
			 "\\bBENCHMARK\\w* \\(|\\bbenchmark : : "
			 "(?!DoNot|Clobber)|" WORKER,
			 "^int main \\(|^# pragma (?!once)",
			 "for \\( [^;]* : \\w+ \\)|KeepRunning|\\] [({]|HP_MEASURE",
			 "^(?:inline )?namespace |^extern \"C\" ", BODY },
	[LANGUAGE_CSHARP] = { TOKENS(SLASHES "|#[^\n]*+",
				     "\"\"\".*?\"\"\"|@\"(?:[^\"]++|\"\")*+\"|" QUOTED),
			      "[[,] (?:Benchmark|\\w+Setup|\\w+Cleanup|Params\\w*) [](,]|" WORKER,
			      "[[,] (?:\\w+Setup|\\w+Cleanup|Params\\w*) [](,]|\\( this \\w",
			      "[[,] Benchmark [](,]|= > |" WORKER,
			      "^namespace |\\b(?:class|struct|record) (\\w+) ", BODY },
	[LANGUAGE_GO] = { TOKENS("//(?!go:embed)[^\n]*+|/\\*.*?\\*/", "`[^`]*+`|" QUOTED),
			  "\\btesting \\. (?:P?B|M) |" WORKER, "^func (?:init|TestMain) \\(",
			  "\\. (?:N|Loop|Next) |.func \\( (?!\\w+ \\* testing )|" WORKER, "^$",
			  "\\bfunc .*\\{", "^(import|package) " },
	[LANGUAGE_PYTHON] = { TOKENS("#[^\n]*+", "\"\"\".*?\"\"\"|'''.*?'''|" QUOTED),
			      "\\b(?:benchmark|fixture)\\b|def (?:test|setup|teardown)|" WORKER,
			      "autouse|^pytestmark |(?:^|\n0 )def (?:setup|teardown|pytest_|__)",
			      "benchmark [(.]|\\blambda |\n[1-9]\\d* (?:async )?def |" WORKER,
			      "(?:^|\n0 )class (\\w+) ", "\\b(def|lambda) " },
	// A lone quote starts a lifetime.
	[LANGUAGE_RUST] = { TOKENS(SLASHES, "b?r(#*)\".*?\"\\2|\"(?:[^\"\\\\]++|\\\\.)*+\"|"
					    "'(?:[^'\\\\]|\\\\.[^']*+)'"),
			    "\\b(?:Criterion|Bencher|BenchmarkGroup)\\b|" WORKER,
			    "global_allocator", "\\. iter\\w* \\( (?!\\))|" WORKER,
			    "^[^{]*\\bmod \\w+ \\{", "\\bfn .*\\{|\\bmacro_rules ",
			    "^(# \\[ [^{]* \\] )?(pub )?(use |(\\w+ : : )?criterion_(group|main) ! "
			    ")" },
	[LANGUAGE_OTHER] = { TOKENS(SLASHES, QUOTED), "^$", "^", "^", "^$", "^" },
};

struct token {
	const char *start;
	int length;
	int depth;  // of the brackets around it
	int indent; // -1 unless it starts a line
};

struct reader {
	enum language language;
	const struct token *tokens;
	GPtrArray *definitions;
	unsigned containers;
};

// Of tokens.
struct range {
	guint from, to;
};

enum language definitions_language(const char *path)
{
	return pattern_fits("\\.([ch](c|h|pp|xx)?|inc|inl|ipp)$", path) ? LANGUAGE_C
	       : g_str_has_suffix(path, ".cs")				? LANGUAGE_CSHARP
	       : g_str_has_suffix(path, ".go")				? LANGUAGE_GO
	       : g_str_has_suffix(path, ".py")				? LANGUAGE_PYTHON
	       : g_str_has_suffix(path, ".rs")				? LANGUAGE_RUST
	       : pattern_fits("\\.(fs|java|[cm]?[jt]sx?)$", path)	? LANGUAGE_OTHER
									: LANGUAGE_NONE;
}

static bool is(const struct token *token, const char *text)
{
	return !strncmp(token->start, text, token->length) && !text[token->length];
}

static bool is_one_of(const struct token *token, const char *characters)
{
	return token->length == 1 && strchr(characters, *token->start);
}

static bool is_string(const struct token *token)
{
	return token->length > 1 && !g_ascii_isdigit(*token->start) &&
	       strchr("\"'`", token->start[token->length - 1]);
}

static bool is_word(const struct token *token)
{
	return (g_ascii_isalpha(*token->start) || *token->start == '_') && !is_string(token);
}

static const char *interned(const char *start, int length)
{
	g_autofree char *text = g_strndup(start, length);
	return text_intern(text);
}

// It ends with an empty token, so that any other has a next.
static GArray *tokens_of(const struct syntax *syntax, const char *source)
{
	GArray *tokens = g_array_new(FALSE, FALSE, sizeof(struct token));
	g_autoptr(GMatchInfo) match = NULL;
	int depth = 0, start, end, last_end = 0, indent = 0;
	g_regex_match_full(pattern_compiled(syntax->tokens), source, (gssize)strlen(source), 0, 0,
			   &match, NULL);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL), last_end = end) {
		int skipped = -1;
		g_match_info_fetch_pos(match, 0, &start, &end);
		const char *newline = memrchr(source + last_end, '\n', start - last_end);
		if (newline)
			indent = (int)(source + start - newline - 1);
		if (g_match_info_fetch_pos(match, 1, &skipped, NULL) && skipped >= 0)
			continue;
		struct token token = { source + start, end - start, .indent = indent };
		depth -= depth && is_one_of(&token, ")]}");
		token.depth = depth;
		depth += is_one_of(&token, "([{");
		g_array_append_val(tokens, token);
		indent = -1;
	}
	// If the matcher gave up, the rest must still count.
	struct token last[] = { { source + last_end, (int)strlen(source + last_end), 0, 0 },
				{ "", 0, 0, 0 } };
	bool is_whole = !last->start[strspn(last->start, " \t\r\n\f\v")];
	return g_array_append_vals(tokens, last + is_whole, 2 - is_whole);
}

// Whether a token is the first of a definition, after the one that starts at `first`.
static bool starts_next(enum language language, const struct token *first, const struct token *line,
			const struct token *token)
{
	if (language == LANGUAGE_OTHER || token->depth > first->depth || is_one_of(token, ")]}"))
		return false;
	if (language == LANGUAGE_PYTHON)
		return token->indent >= 0 && token->indent <= first->indent && !is(line, "@") &&
		       !is(token, "else") && !is(token, "elif") && !is(token, "except") &&
		       !is(token, "finally");
	if (language == LANGUAGE_GO)
		return token->indent == 0 && !is(line, "/");
	// In Rust, that sign starts an attribute of the item after it.
	if (language != LANGUAGE_RUST && (is(first, "#") || (is(token, "#") && token->indent >= 0)))
		return token->indent >= 0;
	return is(token - 1, ";") || (is(token - 1, "}") && !is_one_of(token, ";=,.-{"));
}

static char *text_of(const struct reader *reader, struct range range)
{
	GString *text = g_string_new(NULL);
	const struct token *first = &reader->tokens[range.from];
	for (const struct token *token = first; token < reader->tokens + range.to; token++) {
		bool starts_statement =
			reader->language == LANGUAGE_PYTHON && token->indent >= 0 && !token->depth;
		if (starts_statement && is_string(token) && token[1].indent >= 0)
			continue; // a docstring
		if (starts_statement && token > first)
			g_string_append_printf(text, "\n%d ", token->indent - first->indent);
		g_string_append_c(g_string_append_len(text, token->start, token->length), ' ');
	}
	return g_string_free(text, FALSE);
}

// The last group that took part in the match, or NULL.
static const char *group_of(const char *pattern, const char *text)
{
	g_autoptr(GMatchInfo) match = NULL;
	g_regex_match(pattern_compiled(pattern), text, 0, &match);
	int count = g_match_info_get_match_count(match);
	g_autofree char *group = count > 1 ? g_match_info_fetch(match, count - 1) : NULL;
	return text_intern(group);
}

// In C and its kin, it is the last word before the parameters, the value or the body.
static const char *declared_name(const struct token *first, const struct token *end)
{
	const struct token *name = NULL;
	int angles = 0;
	for (const struct token *token = first; token < end; token++) {
		if (token->depth > first->depth)
			continue;
		angles += is(token, "<") - (angles && is(token, ">"));
		if (angles || (token > first && is(token - 1, "__attribute__")))
			continue;
		if (name && (is_one_of(token, "({=;") || is(token, "where")))
			break;
		if (is_word(token) && !is(token, "__attribute__"))
			name = token;
	}
	// With no type before it, it is a macro's call. A method goes with its class.
	if (!name || (name == first && is(name + 1, "(")))
		return NULL;
	if (name >= first + 3 && is(name - 1, ":") && is(name - 2, ":"))
		name -= 3;
	return interned(name->start, name->length);
}

static const char *name_of(const struct reader *reader, struct range range, const char *text)
{
	if (reader->language == LANGUAGE_PYTHON)
		return group_of("(?:^|\n0 )(?:async )?(?:def|class) (\\w+)|^(\\w+) [:=] ", text);
	// A method goes with its type, since an interface may call it.
	if (reader->language == LANGUAGE_GO)
		return group_of("^func \\( (?:\\w+ (?=[*\\w]))?(?:\\* )?(\\w+) [[)]|"
				"(?:^func|^const|^type|\\bvar) (\\w+)",
				text);
	if (reader->language == LANGUAGE_RUST)
		return group_of("^[^{]*?\\b(?:impl (?:< [^{]*? > )?(?:[^{]* for )?|"
				"(?:fn|struct|enum|trait|type|static(?: mut)?|macro_rules !|"
				"const(?! fn | unsafe )) )(\\w+)",
				text);
	// Such a set-up belongs to the benchmarks that it names.
	if (reader->language == LANGUAGE_OTHER ||
	    pattern_fits("^# (?!define)|^using (?!\\w+ =)|(Setup|Cleanup) \\( Target", text))
		return NULL;
	return group_of(
		       "^# define (\\w+)|^(?!typedef)[^(={]*\\b(?:class|struct|record|enum) (\\w+) "
		       "(?:final )?[:{<]",
		       text)
		       ?: declared_name(reader->tokens + range.from, reader->tokens + range.to);
}

static void definition_free(void *data)
{
	struct definition *one = data;
	g_hash_table_unref(one->words);
	g_hash_table_unref(one->timed);
	g_hash_table_unref(one->strings);
	g_free(one->text);
	g_free(one);
}

// The words that may be timed. A function that is named but not called may be called anywhere.
static void add_timed(const struct syntax *syntax, struct definition *one)
{
	g_autoptr(GMatchInfo) marker = NULL, word = NULL;
	int from = G_MAXINT, start, end;
	if (g_regex_match(pattern_compiled(syntax->timed_from), one->text, 0, &marker))
		g_match_info_fetch_pos(marker, 0, &from, NULL);
	g_regex_match(pattern_compiled("\\w++(?= (.?))"), one->text, 0, &word);
	for (; g_match_info_matches(word); g_match_info_next(word, NULL)) {
		g_match_info_fetch_pos(word, 0, &start, &end);
		const char *name = interned(one->text + start, end - start);
		if (g_hash_table_contains(one->words, name) &&
		    (start >= from || one->text[end + 1] != '('))
			g_hash_table_add(one->timed, (void *)name);
	}
}

static struct definition *add(struct reader *reader, struct range range, const char *owner)
{
	const struct syntax *syntax = &syntaxes[reader->language];
	struct definition *one = g_new(struct definition, 1);
	char *text = text_of(reader, range);
	*one = (struct definition){
		name_of(reader, range, text),
		owner,
		text,
		.has_code = pattern_fits(syntax->code, text),
		.is_harness = pattern_fits(syntax->harness, text),
		.is_implied = pattern_fits(syntax->implied, text) && !strstr(text, "( Target"),
		.words = g_hash_table_new(NULL, NULL),
		.timed = g_hash_table_new(NULL, NULL),
		.strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	if (reader->language == LANGUAGE_PYTHON && !one->name)
		one->is_implied = *text && !g_str_has_prefix(text, "if __name__ ");
	for (guint i = range.from; i < range.to; i++) {
		const struct token *token = &reader->tokens[i];
		if (is_word(token))
			g_hash_table_add(one->words, (void *)interned(token->start, token->length));
		else if (is_string(token))
			g_hash_table_add(one->strings,
					 g_strndup(token->start + 1, token->length - 2));
	}
	add_timed(syntax, one);
	const char *embedded = group_of("go : embed (.*) var ", text);
	if (embedded) {
		g_auto(GStrv) parts = g_strsplit(embedded, " ", 0);
		g_hash_table_add(one->strings, g_strjoinv("", parts));
	}
	g_ptr_array_add(reader->definitions, one);
	return one;
}

// One definition for each item of a list: Python's imports, and Go's "var ( ... )".
static void add_items(struct reader *reader, struct range range)
{
	const struct token *tokens = reader->tokens;
	bool is_go = reader->language == LANGUAGE_GO;
	struct range lead = { range.from, range.from + 1 };
	while (!is_go && lead.to < range.to && !is(&tokens[lead.to - 1], "import"))
		lead.to++;
	bool has_brackets = lead.to < range.to && is(&tokens[lead.to], "(");
	guint end = range.to - has_brackets;
	g_autofree char *start = text_of(reader, lead);
	for (guint from = lead.to + has_brackets, to; from < end; from = to + !is_go) {
		for (to = from + 1; to < end; to++)
			if (is_go ? tokens[to].indent == tokens[from].indent && is_word(&tokens[to])
				  : is(&tokens[to], ","))
				break;
		struct definition *one = add(reader, (struct range){ from, to }, NULL);
		const struct token *name =
			&tokens[!is_go && is(&tokens[to - 2], "as") ? to - 1 : from];
		one->name = interned(name->start, name->length);
		one->is_implied = is(name, "*");
		for (guint i = lead.from; i < lead.to; i++)
			g_hash_table_add(one->words,
					 (void *)interned(tokens[i].start, tokens[i].length));
		g_autofree char *item = one->text;
		one->text = g_strconcat(start, item, NULL);
	}
}

static void split(struct reader *reader, struct range range, const char *owner);

// A namespace, or a class that has benchmarks, is taken apart.
static void add_whole_or_parts(struct reader *reader, struct range range, const char *owner)
{
	const struct syntax *syntax = &syntaxes[reader->language];
	const struct token *tokens = reader->tokens;
	bool is_python = reader->language == LANGUAGE_PYTHON;
	g_autofree char *text = text_of(reader, range);
	if (syntax->ignored && pattern_fits(syntax->ignored, text))
		return;
	if (is_python ? pattern_fits("^(from|import) ", text)
		      : reader->language == LANGUAGE_GO &&
				pattern_fits("^(var|const|type) \\(", text)) {
		add_items(reader, range);
		return;
	}
	struct range head = { range.from, range.from + 1 };
	while (head.to < range.to && !(tokens[head.to - 1].depth == tokens[range.from].depth &&
				       is(&tokens[head.to - 1], is_python ? ":" : "{")))
		head.to++;
	g_autofree char *heading = text_of(reader, head);
	const char *class = group_of(syntax->container, heading);
	if (head.to == range.to || !pattern_fits(syntax->container, heading) ||
	    (class && !pattern_fits(syntax->harness, text)) ||
	    reader->containers == DEEPEST_CONTAINER) {
		add(reader, range, owner);
		return;
	}
	if (class)
		add(reader, head, NULL)->name = class;
	while (!is_python && range.to > head.to &&
	       tokens[range.to - 1].depth == tokens[range.from].depth)
		range.to--;
	reader->containers++;
	split(reader, (struct range){ head.to, range.to }, class ?: owner);
	reader->containers--;
}

static void split(struct reader *reader, struct range range, const char *owner)
{
	const struct token *tokens = reader->tokens;
	for (guint from = range.from, to; from < range.to; from = to) {
		const struct token *line = &tokens[from];
		for (to = from + 1; to < range.to; to++) {
			if (starts_next(reader->language, &tokens[from], line, &tokens[to]))
				break;
			if (tokens[to].indent >= 0 && tokens[to].depth == tokens[from].depth &&
			    !is_one_of(&tokens[to], ")]}"))
				line = &tokens[to];
		}
		add_whole_or_parts(reader, (struct range){ from, to }, owner);
	}
}

GPtrArray *definitions_read(enum language language, const char *source)
{
	g_autoptr(GArray) tokens = tokens_of(&syntaxes[language], source);
	struct reader reader = { language, (const struct token *)tokens->data,
				 .definitions = g_ptr_array_new_with_free_func(definition_free) };
	split(&reader, (struct range){ 0, tokens->len - 1 }, NULL);
	return reader.definitions;
}

void definitions_add_names(const struct definition *one, GHashTable *names)
{
	if (one->name)
		g_hash_table_add(names, (void *)one->name);
	g_autoptr(GMatchInfo) match = NULL;
	g_regex_match(pattern_compiled(
			      "(?:^func \\( [^)]*\\) |^[^(={]*\\w : : |\\b(?:def|fn) )(\\w+) [(<]"),
		      one->text, 0, &match);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
		g_autofree char *method = g_match_info_fetch(match, 1);
		g_hash_table_add(names, (void *)text_intern(method));
	}
}
