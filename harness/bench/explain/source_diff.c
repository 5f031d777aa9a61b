#include "bench/explain/source_diff.h"

#include "base/child.h"
#include "base/file.h"

#include <string.h>

#define LARGEST_FILE (16 << 20)

struct source_diff {
	GArray *hunks, *edits;
	char **lines[SIDES], **code[SIDES];
	bool is_python;
	uint32_t counts[SIDES];
};

static void read_range(const char *at, struct hunk *hunk, enum side side)
{
	char *end;
	hunk->start[side] = strtoul(at + 1, &end, 10);
	hunk->count[side] = *end == ',' ? strtoul(end + 1, NULL, 10) : 1;
}

// The end of the string or the comment that starts here, or NULL.
static char *end_of(char *at, bool is_python, bool *is_comment)
{
	bool is_long = g_str_has_prefix(at, "\"\"\"") || (is_python && g_str_has_prefix(at, "'''"));
	*is_comment = is_python ? *at == '#' : *at == '/' && (at[1] == '/' || at[1] == '*');
	if (*is_comment && (is_python || at[1] == '/'))
		return at + strcspn(at, "\n");
	if (*is_comment || is_long) {
		const char *closing = *is_comment ? "*/" : *at == '"' ? "\"\"\"" : "'''";
		char *end = strstr(at + strlen(closing), closing);
		return end ? end + strlen(closing) : at + strlen(at);
	}
	if (*at != '"' && *at != '\'' && *at != '`')
		return NULL;
	char *end = at + 1;
	for (; *end && *end != *at && (*end != '\n' || *at == '`'); end++)
		end += *end == '\\' && *at != '`' && end[1];
	return *end == *at ? end + 1 : NULL;
}

// Turns comments and docstrings into spaces.
static void blank_comments(char *text, bool is_python)
{
	char last = ':';
	for (char *at = text; *at;) {
		bool is_comment;
		char *end = end_of(at, is_python, &is_comment) ?: at + 1;
		is_comment |= is_python && last == ':' && g_str_has_prefix(at, "\"\"\"");
		if (!is_comment && !g_ascii_isspace(*at))
			last = *at;
		for (; at < end; at++)
			if (is_comment && *at != '\n')
				*at = ' ';
	}
}

static bool add_hunks(struct source_diff *diff, const char *base, const char *head)
{
	// It exits 1 for files that differ.
	static const char script[] =
		"git diff --no-index --no-color --no-ext-diff --no-textconv --text "
		"--unified=0 --inter-hunk-context=0 --ignore-space-at-eol "
		"-- \"$1\" \"$2\"; test $? -le 1";
	const char *argv[] = { "sh", "-c", script, "sh", base, head, NULL };
	g_autofree char *output = NULL;
	SCOPED(error)
	struct error *err = child_run(&(struct child_spec){ .argv = argv, .folder = "/" }, &output);
	for (const char *at = output; !err && (at = strstr(at, "\n@@ -")) && strchr(at, '+');
	     at++) {
		struct hunk hunk;
		read_range(strchr(at, '-'), &hunk, BASE);
		read_range(strchr(at, '+'), &hunk, HEAD);
		g_autofree char *before =
			source_diff_essence(diff, BASE, hunk.start[BASE], hunk.count[BASE]);
		g_autofree char *after =
			source_diff_essence(diff, HEAD, hunk.start[HEAD], hunk.count[HEAD]);
		g_array_append_val(diff->hunks, hunk);
		if (strcmp(before, after) != 0)
			g_array_append_val(diff->edits, hunk);
	}
	return !err;
}

struct source_diff *source_diff_new(const char *const paths[SIDES])
{
	SCOPED(source_diff) struct source_diff *diff = g_new0(struct source_diff, 1);
	diff->hunks = g_array_new(FALSE, FALSE, sizeof(struct hunk));
	diff->edits = g_array_new(FALSE, FALSE, sizeof(struct hunk));
	diff->is_python = g_str_has_suffix(paths[HEAD], ".py");
	const char *read[SIDES];
	for (enum side side = BASE; side < SIDES; side++) {
		g_autofree char *text = NULL;
		if (g_file_test(paths[side], G_FILE_TEST_IS_REGULAR))
			error_free(file_read_text(paths[side], LARGEST_FILE, &text));
		read[side] = text ? paths[side] : "/dev/null";
		diff->lines[side] = g_strsplit(text ?: "", "\n", 0);
		diff->counts[side] = g_strv_length(diff->lines[side]);
		if (text)
			blank_comments(text, diff->is_python);
		diff->code[side] = g_strsplit(text ?: "", "\n", 0);
	}
	bool are_equal = g_strv_equal((const char *const *)diff->lines[BASE],
				      (const char *const *)diff->lines[HEAD]);
	if (are_equal ? !diff->counts[HEAD] : !add_hunks(diff, read[BASE], read[HEAD]))
		return NULL;
	return g_steal_pointer(&diff);
}

void source_diff_free(struct source_diff *diff)
{
	if (!diff)
		return;
	g_array_unref(diff->hunks);
	g_array_unref(diff->edits);
	for (enum side side = BASE; side < SIDES; side++) {
		g_strfreev(diff->lines[side]);
		g_strfreev(diff->code[side]);
	}
	g_free(diff);
}

const GArray *source_diff_edits(const struct source_diff *diff)
{
	return diff->edits;
}

bool source_diff_has_edit(const struct source_diff *diff, enum side side, uint32_t first,
			  uint32_t last)
{
	for (guint i = 0; i < diff->edits->len; i++) {
		const struct hunk *hunk = &g_array_index(diff->edits, struct hunk, i);
		if (hunk->start[side] <= last &&
		    hunk->start[side] + MAX(hunk->count[side], 1) > first)
			return true;
	}
	return false;
}

const char *source_diff_code(const struct source_diff *diff, enum side side, uint32_t line)
{
	return line && line <= diff->counts[side] ? diff->code[side][line - 1] : NULL;
}

char *source_diff_essence(const struct source_diff *diff, enum side side, uint32_t first,
			  uint32_t count)
{
	GString *essence = g_string_new(NULL);
	for (uint32_t line = first; line < first + count; line++) {
		const char *code = source_diff_code(diff, side, line) ?: "";
		size_t indentation = strspn(code, " \t\r");
		if (diff->is_python && code[indentation])
			g_string_append_len(essence, code, (gssize)indentation);
		for (char quote = 0; *code; code++) {
			if (*code == '"' || *code == '\'')
				quote = (char)(quote == *code ? 0 : quote ?: *code);
			if (quote || !g_ascii_isspace(*code))
				g_string_append_c(essence, *code);
		}
	}
	return g_string_free(essence, FALSE);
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

bool source_diff_is_python(const struct source_diff *diff)
{
	return diff->is_python;
}
