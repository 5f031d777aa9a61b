#include "characters.h"
#include "reader.h"

static struct string refuse(struct reader *reader, const char *error)
{
	reader_fail(reader, error);
	return (struct string){ "", 0 };
}

// Passes a \uXXXX and gives its value, or -1.
static int32_t take_code_unit(const char **cursor, const char *end)
{
	const char *at = *cursor;
	if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
		return -1;
	int32_t unit = 0;
	for (int i = 2; i < 6; i++) {
		int lower = at[i] | 0x20;
		if (at[i] >= '0' && at[i] <= '9')
			unit = unit * 16 + (at[i] - '0');
		else if (lower >= 'a' && lower <= 'f')
			unit = unit * 16 + (lower - 'a' + 10);
		else
			return -1;
	}
	*cursor += 6;
	return unit;
}

// Passes one escape, or two that make a surrogate pair, and gives the code point, or -1.
static int32_t take_escape(const char **cursor, const char *end)
{
	static const char meanings[256] = {
		['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
		['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
	};
	char meaning = meanings[(unsigned char)(*cursor)[1]];
	if (meaning) {
		*cursor += 2;
		return (unsigned char)meaning;
	}
	int32_t high = take_code_unit(cursor, end);
	if (high < 0xd800 || high > 0xdfff)
		return high;
	int32_t low = take_code_unit(cursor, end);
	if (high > 0xdbff || low < 0xdc00 || low > 0xdfff)
		return -1;
	return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

static char *put_utf8(char *out, int32_t point)
{
	static const unsigned char leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int trailing = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
	*out++ = (char)(leads[trailing] | point >> 6 * trailing);
	while (trailing--)
		*out++ = (char)(0x80 | (point >> 6 * trailing & 0x3f));
	return out;
}

// No escape is shorter than what it stands for, so the raw size is room enough.
static struct string unescape(struct reader *reader, const char *at, const char *end)
{
	char *bytes = arena_take(reader->arena, end - at), *out = bytes;
	if (!bytes)
		return refuse(reader, "out of memory");
	while (at < end) {
		const char *escape = memchr(at, '\\', end - at);
		size_t plain = (escape ? escape : end) - at;
		memcpy(out, at, plain);
		out += plain;
		at += plain;
		if (!escape)
			break;
		int32_t point = take_escape(&at, end);
		if (point < 0)
			return refuse(reader, "invalid escape");
		out = put_utf8(out, point);
	}
	return (struct string){ bytes, out - bytes };
}

// Goes on from the first byte that is not plain ASCII.
__attribute__((noinline)) static struct string read_rest(struct reader *reader, const char *at)
{
	const char *start = reader->at, *end = reader->end;
	bool escaped = false;
	for (; at < end && *at != '"'; at = skip_plain_ascii(at, end)) {
		if (*at == '\\') {
			escaped = true;
			at += end - at > 1 ? 2 : 1;
		} else if ((unsigned char)*at < ' ') {
			return refuse(reader, "control character in a string");
		} else {
			size_t length = utf8_length(at, end);
			if (!length)
				return refuse(reader, "invalid UTF-8");
			at += length;
		}
	}
	if (at == end)
		return refuse(reader, "unfinished string");
	reader->at = at + 1;
	return escaped ? unescape(reader, start, at) : (struct string){ start, at - start };
}

struct string reader_view(struct reader *reader)
{
	if (!reader_accept(reader, '"'))
		return refuse(reader, "expected a string");
	const char *start = reader->at, *at = skip_plain_ascii(start, reader->end);
	if (at == reader->end || *at != '"')
		return read_rest(reader, at);
	reader->at = at + 1;
	return (struct string){ start, at - start };
}

struct string reader_string(struct reader *reader)
{
	reader_peek(reader);
	const char *quote = reader->at;
	struct string view = reader_view(reader);
	if (reader->error || view.bytes != quote + 1)
		return view;
	char *copy = arena_take(reader->arena, view.size);
	if (!copy)
		return refuse(reader, "out of memory");
	return (struct string){ memcpy(copy, view.bytes, view.size), view.size };
}
