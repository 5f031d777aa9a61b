#include "base/text.h"

#include <stdint.h>
#include <string.h>

#define LONGEST_COMPARED 128

// Edit distance that ignores letter case and counts a swap of neighbours as one edit.
static size_t edit_distance(const char *a, const char *b)
{
	size_t a_length = strnlen(a, LONGEST_COMPARED), b_length = strnlen(b, LONGEST_COMPARED);
	size_t rows[3][LONGEST_COMPARED + 1] = { 0 };
	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *older = rows[(i + 1) % 3];
		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			size_t differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
			size_t gap = MIN(above[j], row[j - 1]) + 1;
			row[j] = MIN(gap, above[j - 1] + differs);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], older[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

const char *text_nearest(const char *typed, const char *const *candidates, size_t count)
{
	size_t length = strlen(typed), close = MAX(length / 3, 2);
	const char *best = NULL;
	size_t best_distance = SIZE_MAX;
	for (size_t i = 0; i < count; i++) {
		size_t distance = edit_distance(typed, candidates[i]);
		gboolean plausible = (distance <= close && distance < length) ||
				     (length >= 3 && strstr(candidates[i], typed));
		// A name cut short ("deserialize") means its longer form more often than a typo.
		if (length >= 3 && g_str_has_prefix(candidates[i], typed))
			distance = MIN(distance, 1);
		if (plausible && distance < best_distance) {
			best = candidates[i];
			best_distance = distance;
		}
	}
	return best;
}

char *text_printable(const char *text)
{
	char *valid = g_utf8_make_valid(text, -1);
	for (char *at = valid; *at; at++)
		if (g_ascii_iscntrl(*at))
			*at = ' ';
	return valid;
}

char *text_plain_spaces(const char *text)
{
	GString *plain = g_string_new(NULL);
	while (*text) {
		gunichar letter = g_utf8_get_char_validated(text, -1);
		gboolean is_space = g_unichar_type(letter) == G_UNICODE_SPACE_SEPARATOR;
		g_string_append_c(plain, is_space ? ' ' : *text);
		text = is_space ? g_utf8_next_char(text) : text + 1;
	}
	return g_string_free(plain, FALSE);
}

char *text_shell_word(const char *word)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=/.,:@%";
	return *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}

char *text_command_line(const char *const *argv)
{
	GString *line = g_string_new(NULL);
	for (size_t i = 0; argv[i]; i++) {
		g_autofree char *word = text_shell_word(argv[i]);
		g_string_append_printf(line, "%s%s", i ? " " : "", word);
	}
	return g_string_free(line, FALSE);
}

char *text_quote_tail(const char *text, unsigned count)
{
	g_autofree char *trimmed = g_strchomp(g_strdup(text));
	g_auto(GStrv) lines = g_strsplit(trimmed, "\n", -1);
	guint total = g_strv_length(lines);
	GString *tail = g_string_new(NULL);
	for (guint i = total > count ? total - count : 0; i < total; i++) {
		g_autofree char *line = text_printable(lines[i]);
		g_string_append_printf(tail, "\n    %.400s", line);
	}
	return g_string_free(tail, FALSE);
}

char *text_digest(const void *data, size_t size)
{
	char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, size);
	digest[TEXT_DIGEST_DIGITS] = '\0';
	return digest;
}

int text_compare(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char *text_intern(const char *text)
{
	// g_intern_string abandons its whole table each time that it grows.
	static GStringChunk *texts;
	if (!texts)
		texts = g_string_chunk_new(1 << 14);
	return text ? g_string_chunk_insert_const(texts, text) : NULL;
}
