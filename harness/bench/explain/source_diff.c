#include "bench/explain/source_diff.h"

#include "base/child.h"
#include "base/file.h"
#include "base/pattern.h"

#include <string.h>

#define LARGEST_FILE (16 << 20)
#define TAB_COLUMNS 8

// Lines that were replaced. With a count of 0, the start is the line before.
struct hunk {
	uint32_t start[SIDES], count[SIDES];
};

struct source_diff {
	GArray *hunks;
	char **lines[SIDES];
	uint32_t counts[SIDES];
};

static void read_range(const char *at, struct hunk *hunk, enum side side)
{
	char *end;
	hunk->start[side] = strtoul(at + 1, &end, 10);
	hunk->count[side] = *end == ',' ? strtoul(end + 1, NULL, 10) : 1;
}

struct source_diff *source_diff_new(const char *const paths[SIDES])
{
	// It exits 1 for files that differ.
	static const char script[] =
		"git diff --no-index --no-color --no-ext-diff --no-textconv --text "
		"--unified=0 --inter-hunk-context=0 --ignore-space-at-eol "
		"-- \"$1\" \"$2\"; test $? -le 1";
	const char *base =
		g_file_test(paths[BASE], G_FILE_TEST_IS_REGULAR) ? paths[BASE] : "/dev/null";
	const char *argv[] = { "sh", "-c", script, "sh", base, paths[HEAD], NULL };
	g_autofree char *text = NULL, *base_text = NULL, *output = NULL;
	if (!g_file_test(paths[HEAD], G_FILE_TEST_IS_REGULAR))
		return NULL;
	SCOPED(error) struct error *err = file_read_text(paths[HEAD], LARGEST_FILE, &text);
	if (err || (err = child_run(&(struct child_spec){ .argv = argv, .folder = "/" }, &output)))
		return NULL;
	error_free(file_read_text(paths[BASE], LARGEST_FILE, &base_text));
	const char *texts[SIDES] = { base_text, text };
	struct source_diff *diff = g_new(struct source_diff, 1);
	diff->hunks = g_array_new(FALSE, FALSE, sizeof(struct hunk));
	for (enum side side = BASE; side < SIDES; side++) {
		diff->lines[side] = g_strsplit(texts[side] ?: "", "\n", 0);
		diff->counts[side] = g_strv_length(diff->lines[side]);
	}
	for (const char *at = output; (at = strstr(at, "\n@@ -")) && strchr(at, '+'); at++) {
		struct hunk hunk;
		read_range(strchr(at, '-'), &hunk, BASE);
		read_range(strchr(at, '+'), &hunk, HEAD);
		g_array_append_val(diff->hunks, hunk);
	}
	return diff;
}

void source_diff_free(struct source_diff *diff)
{
	if (!diff)
		return;
	g_array_unref(diff->hunks);
	g_strfreev(diff->lines[BASE]);
	g_strfreev(diff->lines[HEAD]);
	g_free(diff);
}

bool source_diff_is_empty(const struct source_diff *diff)
{
	return !diff->hunks->len;
}

const char *source_diff_text(const struct source_diff *diff, enum side side, uint32_t line)
{
	return line && line <= diff->counts[side] ? diff->lines[side][line - 1] : NULL;
}

uint32_t source_diff_follow(const struct source_diff *diff, uint32_t base_line)
{
	uint32_t line = base_line;
	for (guint i = 0; i < diff->hunks->len; i++) {
		const struct hunk *hunk = &g_array_index(diff->hunks, struct hunk, i);
		if (base_line < hunk->start[BASE] + !hunk->count[BASE])
			break;
		uint32_t inside = base_line - hunk->start[BASE];
		if (inside < hunk->count[BASE])
			return hunk->start[HEAD] +
			       (hunk->count[HEAD] ? MIN(inside, hunk->count[HEAD] - 1) : 1);
		line += hunk->count[HEAD] - hunk->count[BASE];
	}
	return line;
}

// Or G_MAXUINT for a line whose indentation says nothing: a blank, a lone brace, a label.
static unsigned indentation_of(const char *line)
{
	if (pattern_fits("^\\s*([#{)]|\\w+:\\s*$|$)", line))
		return G_MAXUINT;
	unsigned columns = 0;
	for (; *line == ' ' || *line == '\t'; line++)
		columns += *line == '\t' ? TAB_COLUMNS : 1;
	return columns;
}

// "Parse", of "Json.Reader::Parse<T>(string)".
static char *own_word(const char *function)
{
	g_autofree char *head = g_strndup(function, strcspn(function, "(["));
	g_autofree char *plain = g_regex_replace_literal(
		pattern_compiled("<(?:[^<>]|(?R))*>|\\s+$"), head, -1, 0, "", 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	return plain && g_regex_match(pattern_compiled("[\\w\\x80-\\xff]+$"), plain, 0, &match)
		       ? g_match_info_fetch(match, 0)
		       : NULL;
}

// The nearest line above that names the function, and is indented less than all in between.
static uint32_t head_of(const struct source_diff *diff, const char *function, uint32_t first)
{
	g_autofree char *word = own_word(function);
	g_autofree char *pattern =
		g_strconcat("(?<![\\w.>])", word, "(?!\\w)[^;]*$|::", word, "\\s*\\(", NULL);
	unsigned least = G_MAXUINT;
	for (uint32_t line = MIN(first, diff->counts[HEAD]); word && line && least; line--) {
		const char *text = diff->lines[HEAD][line - 1];
		if (indentation_of(text) >= least)
			continue;
		least = indentation_of(text);
		if (g_regex_match_simple(pattern, text, G_REGEX_RAW, 0))
			return line;
	}
	return 0;
}

bool source_diff_touches(const struct source_diff *diff, const char *function, uint32_t first,
			 uint32_t last)
{
	uint32_t head = head_of(diff, function, first);
	if (head) {
		first = head;
		unsigned outside = indentation_of(diff->lines[HEAD][head - 1]);
		for (uint32_t line = head + 1; line <= diff->counts[HEAD]; line++) {
			unsigned columns = indentation_of(diff->lines[HEAD][line - 1]);
			bool closes = pattern_fits("^\\s*}", diff->lines[HEAD][line - 1]);
			if (columns != G_MAXUINT && (columns > outside || closes))
				last = MAX(last, line);
			if (columns <= outside)
				break;
		}
	}
	for (guint i = 0; i < diff->hunks->len; i++) {
		const struct hunk *hunk = &g_array_index(diff->hunks, struct hunk, i);
		uint32_t start = hunk->start[HEAD], count = hunk->count[HEAD];
		if (count ? start <= last && start + count > first : start >= first && start < last)
			return true;
	}
	return false;
}
