#include "store/json.h"

#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

json_t *json_figure(double figure)
{
	if (!isfinite(figure))
		return json_null();
	char text[G_ASCII_DTOSTR_BUF_SIZE];
	if (figure != trunc(figure))
		figure = g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.12g", figure), NULL);
	if (figure == trunc(figure) && fabs(figure) < 0x1p63)
		return json_integer((json_int_t)figure);
	return json_real(figure);
}

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();
	json_t *string = json_string(text);
	g_autofree char *mended = string ? NULL : g_utf8_make_valid(text, -1);
	return string ?: json_string(mended);
}

char *json_real_text(double value)
{
	struct quantity_text exact = quantity_exact(value);
	return g_strconcat(exact.text, strpbrk(exact.text, ".e") ? "" : ".0", NULL);
}

// jansson has one precision for a whole document, and hands over each real as a piece of its own.
// A piece of a string can look the same, so this follows the quotes, which are pieces too.
struct writer {
	GString *text;
	bool in_string;
};

static int append_piece(const char *piece, size_t size, void *data)
{
	struct writer *writer = data;
	if (size == 1 && *piece == '"')
		writer->in_string = !writer->in_string;
	if (!writer->in_string && size && (*piece == '-' || g_ascii_isdigit(*piece)) &&
	    (memchr(piece, '.', size) || memchr(piece, 'e', size))) {
		g_autofree char *exact = g_strndup(piece, size);
		g_autofree char *shortest = json_real_text(g_ascii_strtod(exact, NULL));
		g_string_append(writer->text, shortest);
	} else {
		g_string_append_len(writer->text, piece, (gssize)size);
	}
	return 0;
}

GString *json_document(const json_t *document)
{
	struct writer writer = { .text = g_string_new(NULL) };
	json_dump_callback(document, append_piece, &writer,
			   JSON_INDENT(2) | JSON_ENCODE_ANY | JSON_REAL_PRECISION(17));
	return g_string_append_c(writer.text, '\n');
}

struct error *json_document_load(const char *path, size_t limit, json_t **out)
{
	g_autofree char *text = NULL;
	TRY(file_read_text(path, limit, &text));
	if (!*text)
		return error_new(FAULT_INPUT, "%s is empty", path);
	json_error_t cause;
	*out = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &cause);
	if (!*out && json_error_code(&cause) == json_error_stack_overflow)
		return error_new(FAULT_INPUT, "%s:%d: nested beyond the limit of %d levels", path,
				 cause.line, JSON_PARSER_MAX_DEPTH);
	if (*out)
		return NULL;
	g_autofree char *reason = text_printable(cause.text);
	return error_new(FAULT_INPUT, "%s:%d: damaged, or not JSON: %s", path, cause.line, reason);
}
