// Left to itself, inih splits long lines, joins an indented line to the value above, finds
// comments inside quotes, and never reports an empty section. So it is given each line unindented
// and without its value, and each heading is followed by a nameless key.
#include "config/ini_file.h"

#include "base/file.h"
#include "base/text.h"

#include <ini.h>
#include <stdbool.h>
#include <string.h>

#define MOST_BYTES (1 << 20)

// Word processors and web pages curl the quotes, and each language has its own.
static const char *const quotes[][2] = {
	{ "\"", "\"" },		{ "'", "'" },		{ "\u201c", "\u201d" },
	{ "\u2018", "\u2019" }, { "\u201e", "\u201c" }, { "\u201d", "\u201d" },
};

struct reader {
	char **lines;
	unsigned line;	 // counting from 1
	char *value;	 // what was held back from this line
	bool in_heading; // the nameless key has been sent, or is next
	bool awaited;	 // this line must reach on_key, or else inih could not parse it
	ini_visitor *visit;
	void *context;
	struct error *err;
};

static bool is_blank_or_comment(const char *text)
{
	text += strspn(text, " \t");
	return !*text || *text == ';' || *text == '#';
}

static char *next_line(char *buffer, int size, void *context)
{
	struct reader *reader = context;
	if (reader->awaited && reader->in_heading && !reader->value) {
		reader->value = "";
		g_strlcpy(buffer, "=", size);
		return buffer;
	}
	if (reader->err || reader->awaited || !reader->lines[reader->line])
		return NULL;
	char *line = g_strstrip(reader->lines[reader->line++]);
	reader->in_heading = *line == '[';
	reader->awaited = !is_blank_or_comment(line);
	*buffer = '\0';
	if (!reader->awaited)
		return buffer;

	char *mark = line + strcspn(line, reader->in_heading ? "]" : "=:");
	if (!*mark || (reader->in_heading && !is_blank_or_comment(mark + 1)))
		return NULL;
	g_autofree char *name = g_strchomp(g_strndup(line, mark - line));
	g_snprintf(buffer, size, "%.*s%c", size - 2, name, *mark);
	reader->value = reader->in_heading ? NULL : mark + 1;
	return buffer;
}

// Trims in place. NULL if a quote is not closed, or has more than a comment after it.
static char *bare_value(char *value)
{
	char *start = value + strspn(value, " \t");
	for (size_t i = 0; i < G_N_ELEMENTS(quotes); i++) {
		if (!g_str_has_prefix(start, quotes[i][0]))
			continue;
		start += strlen(quotes[i][0]);
		char *end = strstr(start, quotes[i][1]);
		if (!end || !is_blank_or_comment(end + strlen(quotes[i][1])))
			return NULL;
		*end = '\0';
		return start;
	}
	for (char *at = value; *at; at++)
		if (g_ascii_isspace(*at) && (at[1] == ';' || at[1] == '#'))
			at[1] = '\0';
	return g_strstrip(value);
}

static int on_key(void *context, const char *section, const char *key,
		  G_GNUC_UNUSED const char *value)
{
	struct reader *reader = context;
	g_autofree char *trimmed = g_strstrip(g_strdup(section));
	struct ini_entry entry = { .section = trimmed, .line = reader->line };
	reader->awaited = false;
	if (!reader->in_heading) {
		entry.key = key;
		entry.value = bare_value(reader->value);
	}
	if (entry.key && !entry.value)
		reader->err = error_new(FAULT_INPUT, "quotes must go round the whole value");
	else
		reader->err = reader->visit(reader->context, &entry);
	return !reader->err;
}

struct error *ini_file_read(const char *path, ini_visitor *visit, void *context)
{
	g_autofree char *text = NULL;
	TRY(file_read_text(path, MOST_BYTES, &text));
	g_autofree char *plain = text_plain_spaces(text);
	g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", plain, G_REGEX_RAW, 0);
	struct reader reader = { .lines = lines, .visit = visit, .context = context };
	ini_parse_stream(next_line, &reader, on_key, &reader);
	if (reader.awaited)
		reader.err = error_hint(
			error_new(FAULT_INPUT, "expected [section] or key = value"),
			"put each on a line of its own, and start a comment with ; or #");
	g_autofree char *name = g_path_get_basename(path);
	return error_wrap(reader.err, "%s:%u", name, reader.line);
}
