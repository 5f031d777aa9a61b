// Reads JSON a value at a time, for the decoders and the scanner.
//
// The first error sticks: later reads give zeros and every loop ends, so a caller checks once,
// with reader_finish.
#pragma once

#include "codec.h"

struct reader {
	const char *at, *end;
	struct arena *arena;
	const char *error;
	int depth;
};

static inline struct reader reader_start(struct string json, struct arena *arena)
{
	return (struct reader){ .at = json.bytes, .end = json.bytes + json.size, .arena = arena };
}

// The first error, or NULL if there was none and only white space is left.
const char *reader_finish(struct reader *reader);
__attribute__((cold)) void reader_fail(struct reader *reader, const char *error);

// The next byte that is not white space, or 0 at the end.
static inline char reader_peek(struct reader *reader)
{
	for (; reader->at < reader->end; reader->at++) {
		char next = *reader->at;
		if (next > ' ' || (next != ' ' && next != '\n' && next != '\r' && next != '\t'))
			return next;
	}
	return 0;
}

static inline bool reader_accept(struct reader *reader, char mark)
{
	if (reader_peek(reader) != mark)
		return false;
	reader->at++;
	return true;
}

static inline bool reader_enter(struct reader *reader, char open, char close)
{
	if (!reader_accept(reader, open)) {
		reader_fail(reader, open == '[' ? "expected an array" : "expected an object");
		return false;
	}
	if (reader->depth == CODEC_MAX_DEPTH) {
		reader_fail(reader, "nested too deeply");
		return false;
	}
	if (reader_accept(reader, close))
		return false;
	reader->depth++;
	return true;
}

static inline bool reader_continue(struct reader *reader, char close)
{
	if (reader_accept(reader, ','))
		return true;
	if (!reader_accept(reader, close))
		reader_fail(reader, "expected a comma or a closing bracket");
	reader->depth--;
	return false;
}

// The body reads one value.
#define READER_EACH_ITEM(reader)                                                                   \
	for (bool more = reader_enter(reader, '[', ']'); more; more = reader_continue(reader, ']'))

// The body reads a key, then one value.
#define READER_EACH_MEMBER(reader)                                                                 \
	for (bool more = reader_enter(reader, '{', '}'); more; more = reader_continue(reader, '}'))

// A string, unescaped. It points into the input if it had no escapes, else into the arena.
struct string reader_view(struct reader *reader);
// A string, unescaped, in the arena.
struct string reader_string(struct reader *reader);

// A view of a member's name. Passes the colon too.
static inline struct string reader_key(struct reader *reader)
{
	struct string key = reader_view(reader);
	if (!reader_accept(reader, ':'))
		reader_fail(reader, "expected a colon");
	return key;
}

bool reader_bool(struct reader *reader);
int32_t reader_int32(struct reader *reader);
int64_t reader_int64(struct reader *reader);
uint64_t reader_uint64(struct reader *reader);
double reader_double(struct reader *reader);
// Passes a number of any size, and gives the length of its text.
size_t reader_skip_number(struct reader *reader);

// Checks and passes any value, adding to the counts.
void reader_scan(struct reader *reader, struct tokens *tokens);
void reader_skip(struct reader *reader);

// Room for one more item in a list that began empty, or NULL after an error.
void *reader_append(struct reader *reader, struct list *list, size_t item_size);
