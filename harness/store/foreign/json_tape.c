#include "store/foreign/json_tape.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <math.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#define EXACT_DIGITS 15

struct json_tape {
	GArray *values;
	GStringChunk *texts;
};

// A list or an object that has not ended yet. Both are places on the tape.
struct open_value {
	uint32_t at, last_item;
};

struct parser {
	struct json_tape *tape;
	GArray *open;
	GString *token;
	size_t most_depth;
	bool follows_key;
	struct error *err;
};

static int append(struct parser *parser, struct tape_value value)
{
	GArray *values = parser->tape->values;
	if (parser->open->len && !parser->follows_key) {
		struct tape_value *all = (struct tape_value *)values->data;
		struct open_value *holder =
			&g_array_index(parser->open, struct open_value, parser->open->len - 1);
		if (all[holder->at].count++)
			all[holder->last_item].to_next = values->len - holder->last_item;
		holder->last_item = values->len;
	}
	parser->follows_key = false;
	g_array_append_val(values, value);
	return !interrupt_signal();
}

static const char *token_of(struct parser *parser, const void *bytes, size_t size)
{
	return g_string_append_len(g_string_truncate(parser->token, 0), bytes, (gssize)size)->str;
}

static int take_null(void *parser)
{
	return append(parser, (struct tape_value){ .type = TAPE_OTHER });
}

static int take_boolean(void *parser, G_GNUC_UNUSED int truth)
{
	return take_null(parser);
}

static int take_number(void *context, const char *digits, size_t size)
{
	struct parser *parser = context;
	// Nearly all are small whole numbers, for which strtod is slow.
	double number = 0;
	size_t used = 0;
	for (; used < MIN(size, EXACT_DIGITS) && g_ascii_isdigit(digits[used]); used++)
		number = number * 10 + (digits[used] - '0');
	if (used < size)
		number = g_ascii_strtod(token_of(parser, digits, size), NULL);
	if (!isfinite(number))
		parser->err = error_new(FAULT_INPUT, "a number is too large");
	return !parser->err && append(parser, (struct tape_value){ TAPE_NUMBER, .number = number });
}

static int take_text(void *context, const unsigned char *bytes, size_t size)
{
	struct parser *parser = context;
	const char *text =
		g_string_chunk_insert_const(parser->tape->texts, token_of(parser, bytes, size));
	return append(parser, (struct tape_value){ TAPE_TEXT, .text = text });
}

static int take_key(void *context, const unsigned char *bytes, size_t size)
{
	struct parser *parser = context;
	int goes_on = take_text(parser, bytes, size);
	parser->follows_key = true;
	return goes_on;
}

static int begin(struct parser *parser, enum tape_type type)
{
	struct open_value opened = { .at = parser->tape->values->len };
	int goes_on = append(parser, (struct tape_value){ type, .count = 0 });
	g_array_append_val(parser->open, opened);
	if (parser->open->len > parser->most_depth)
		parser->err = error_new(FAULT_INPUT, "it is nested beyond the limit of %zu levels",
					parser->most_depth);
	return goes_on && !parser->err;
}

static int begin_object(void *parser)
{
	return begin(parser, TAPE_OBJECT);
}

static int begin_list(void *parser)
{
	return begin(parser, TAPE_LIST);
}

static int end(void *context)
{
	struct parser *parser = context;
	g_array_set_size(parser->open, parser->open->len - 1);
	return true;
}

static struct error *not_valid(yajl_handle reader, const char *text, size_t offset)
{
	size_t line = 1;
	for (size_t i = 0; i + 1 < offset; i++)
		line += text[i] == '\n';
	unsigned char *cause = yajl_get_error(reader, false, NULL, 0);
	g_autofree char *said = text_printable((const char *)cause);
	yajl_free_error(reader, cause);
	return error_hint(
		error_new(FAULT_INPUT, "line %zu is not valid JSON: %s", line, g_strchomp(said)),
		"copy the whole file");
}

struct error *json_tape_parse(const char *text, size_t most_depth, struct json_tape **out)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = take_null,
		.yajl_boolean = take_boolean,
		.yajl_number = take_number,
		.yajl_string = take_text,
		.yajl_start_map = begin_object,
		.yajl_map_key = take_key,
		.yajl_end_map = end,
		.yajl_start_array = begin_list,
		.yajl_end_array = end,
	};
	SCOPED(json_tape) struct json_tape *tape = g_new(struct json_tape, 1);
	*tape = (struct json_tape){ g_array_new(FALSE, FALSE, sizeof(struct tape_value)),
				    g_string_chunk_new(1 << 14) };
	g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct open_value));
	g_autoptr(GString) token = g_string_new(NULL);
	struct parser parser = { tape, open, token, most_depth, false, NULL };
	yajl_handle reader = yajl_alloc(&callbacks, NULL, &parser);
	size_t size = strlen(text);
	yajl_status status = yajl_parse(reader, (const unsigned char *)text, size);
	size_t offset = status == yajl_status_ok ? size : yajl_get_bytes_consumed(reader);
	if (status == yajl_status_ok)
		status = yajl_complete_parse(reader);
	if (status != yajl_status_ok && !parser.err)
		parser.err = interrupt_check() ?: not_valid(reader, text, MIN(offset, size));
	yajl_free(reader);
	TRY(parser.err);
	*out = g_steal_pointer(&tape);
	return NULL;
}

void json_tape_free(struct json_tape *tape)
{
	if (!tape)
		return;
	g_array_unref(tape->values);
	g_string_chunk_free(tape->texts);
	g_free(tape);
}

const struct tape_value *json_tape_root(const struct json_tape *tape)
{
	return (const struct tape_value *)tape->values->data;
}

const struct tape_value *tape_get(const struct tape_value *object, const char *key)
{
	if (!object || object->type != TAPE_OBJECT || !object->count)
		return NULL;
	for (const struct tape_value *item = object + 1; item; item = tape_next(item))
		if (!strcmp(item->text, key))
			return item + 1;
	return NULL;
}

const char *tape_text(const struct tape_value *value)
{
	return value && value->type == TAPE_TEXT ? value->text : NULL;
}

double tape_number(const struct tape_value *value)
{
	return value && value->type == TAPE_NUMBER ? value->number : NAN;
}

size_t tape_count(const struct tape_value *list)
{
	return list && list->type == TAPE_LIST ? list->count : 0;
}

const struct tape_value *tape_first(const struct tape_value *list)
{
	return tape_count(list) ? list + 1 : NULL;
}

const struct tape_value *tape_next(const struct tape_value *item)
{
	return item && item->to_next ? item + item->to_next : NULL;
}
