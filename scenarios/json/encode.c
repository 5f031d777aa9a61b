#include "characters.h"
#include "codec.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	NUMBER_SIZE = 48
};

struct writer {
	struct buffer out;
	const char *error;
};

static void encode_value(struct writer *writer, const struct schema *schema, const void *value);

static inline void put(struct writer *writer, const char *bytes, size_t size)
{
	if (!buffer_reserve(&writer->out, size)) {
		writer->error = "out of memory";
		return;
	}
	memcpy(writer->out.bytes + writer->out.size, bytes, size);
	writer->out.size += size;
}

// Writes digits / 10^decimals.
static void encode_decimal(struct writer *writer, bool negative, uint64_t digits, int decimals)
{
	char text[NUMBER_SIZE], *end = text + sizeof text, *at = end;
	do {
		*--at = (char)('0' + digits % 10);
		digits /= 10;
		if (--decimals == 0)
			*--at = '.';
	} while (digits || decimals >= 0);
	if (negative)
		*--at = '-';
	put(writer, at, end - at);
}

static void encode_signed(struct writer *writer, int64_t value)
{
	encode_decimal(writer, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

static void encode_double_slowly(struct writer *writer, double value)
{
	char text[NUMBER_SIZE];
	for (int decimals = 14; decimals <= 16; decimals++) {
		snprintf(text, sizeof text, "%.*e", decimals, value);
		if (strtod(text, NULL) == value)
			break;
	}
	// The locale's decimal point, of any length, follows the first digit.
	size_t whole = text[0] == '-' ? 2 : 1;
	const char *rest = text + whole + strcspn(text + whole, "0123456789");
	put(writer, text, whole);
	put(writer, ".", 1);
	put(writer, rest, strlen(rest));
}

static void encode_double(struct writer *writer, double value)
{
	if (!isfinite(value)) {
		writer->error = "JSON has no NaN or infinity";
		return;
	}
	// Most readings have few decimals. The division is the one that a reader will do.
	double size = fabs(value), scale = 10;
	for (int decimals = 1; decimals <= 9 && size * scale < 1e15; decimals++) {
		int64_t digits = (int64_t)(size * scale + 0.5); // NOLINT(*-incorrect-roundings)
		if ((double)digits / scale == size) {
			encode_decimal(writer, signbit(value), digits, decimals);
			return;
		}
		scale *= 10;
	}
	encode_double_slowly(writer, value);
}

static void encode_escape(struct writer *writer, unsigned char byte)
{
	static const char letters[128] = {
		['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
		['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't',
	};
	static const char hex[] = "0123456789ABCDEF";
	if (letters[byte])
		put(writer, (char[]){ '\\', letters[byte] }, 2);
	else
		put(writer, (char[]){ '\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 15] }, 6);
}

static void encode_string(struct writer *writer, struct string string)
{
	const char *unwritten = string.size ? string.bytes : "", *end = unwritten + string.size;
	put(writer, "\"", 1);
	for (const char *at = unwritten; (at = skip_plain_ascii(at, end)) < end;) {
		if ((unsigned char)*at < 0x80) {
			put(writer, unwritten, at - unwritten);
			encode_escape(writer, *at);
			unwritten = ++at;
			continue;
		}
		size_t length = utf8_length(at, end);
		if (!length) {
			writer->error = "invalid UTF-8";
			return;
		}
		at += length;
	}
	put(writer, unwritten, end - unwritten);
	put(writer, "\"", 1);
}

static void encode_list(struct writer *writer, const struct schema *item, const struct list *list)
{
	put(writer, "[", 1);
	for (size_t i = 0; i < list->count; i++) {
		if (i)
			put(writer, ",", 1);
		encode_value(writer, item, (const char *)list->items + i * item->size);
	}
	put(writer, "]", 1);
}

// One check and one update of the size, which each `put` would store and load again.
static inline void put_key(struct writer *writer, struct string name, bool is_first)
{
	if (!buffer_reserve(&writer->out, name.size + 4)) {
		writer->error = "out of memory";
		return;
	}
	char *at = writer->out.bytes + writer->out.size;
	writer->out.size += name.size + 4 - is_first;
	if (!is_first)
		*at++ = ',';
	*at++ = '"';
	at[name.size] = '"';
	at[name.size + 1] = ':';
	memcpy(at, name.bytes, name.size);
}

static void encode_record(struct writer *writer, const struct schema *schema, const char *record)
{
	put(writer, "{", 1);
	for (size_t i = 0; i < schema->field_count; i++) {
		const struct schema_field *field = &schema->fields[i];
		put_key(writer, field->name, i == 0);
		encode_value(writer, field->schema, record + field->offset);
	}
	put(writer, "}", 1);
}

static void encode_value(struct writer *writer, const struct schema *schema, const void *value)
{
	switch (schema->kind) {
	case SCHEMA_BOOL:
		if (*(const bool *)value)
			put(writer, "true", 4);
		else
			put(writer, "false", 5);
		break;
	case SCHEMA_INT32:
		encode_signed(writer, *(const int32_t *)value);
		break;
	case SCHEMA_INT64:
		encode_signed(writer, *(const int64_t *)value);
		break;
	case SCHEMA_UINT64:
		encode_decimal(writer, false, *(const uint64_t *)value, 0);
		break;
	case SCHEMA_DOUBLE:
		encode_double(writer, *(const double *)value);
		break;
	case SCHEMA_STRING:
		encode_string(writer, *(const struct string *)value);
		break;
	case SCHEMA_LIST:
		encode_list(writer, schema->item, value);
		break;
	case SCHEMA_RECORD:
		encode_record(writer, schema, value);
		break;
	}
}

const char *codec_encode(const struct schema *schema, const void *value, struct buffer *out)
{
	struct writer writer = { .out = { .bytes = out->bytes, .capacity = out->capacity } };
	encode_value(&writer, schema, value);
	*out = writer.out;
	return writer.error;
}
