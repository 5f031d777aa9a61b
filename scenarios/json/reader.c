#include "reader.h"

#include <string.h>

void reader_fail(struct reader *reader, const char *error)
{
	if (!reader->error)
		reader->error = error;
	reader->at = reader->end;
}

const char *reader_finish(struct reader *reader)
{
	reader_peek(reader);
	if (reader->at != reader->end)
		reader_fail(reader, "text after the document");
	return reader->error;
}

static inline bool accept_word(struct reader *reader, const char *word)
{
	size_t size = strlen(word);
	if ((size_t)(reader->end - reader->at) < size || memcmp(reader->at, word, size) != 0)
		return false;
	reader->at += size;
	return true;
}

bool reader_bool(struct reader *reader)
{
	reader_peek(reader);
	if (accept_word(reader, "true"))
		return true;
	if (!accept_word(reader, "false"))
		reader_fail(reader, "expected true or false");
	return false;
}

void *reader_append(struct reader *reader, struct list *list, size_t item_size)
{
	// The capacity need not be stored: it is 4, or the next power of two.
	size_t count = list->count;
	if (count == 0 || (count >= 4 && (count & (count - 1)) == 0)) {
		void *items = arena_take(reader->arena, (count ? 2 * count : 4) * item_size);
		if (!items) {
			reader_fail(reader, "out of memory");
			return NULL;
		}
		list->items = count ? memcpy(items, list->items, count * item_size) : items;
	}
	return (char *)list->items + list->count++ * item_size;
}

void reader_scan(struct reader *reader, struct tokens *tokens)
{
	switch (reader_peek(reader)) {
	case '{':
		tokens->objects++;
		READER_EACH_MEMBER(reader) {
			tokens->keys++;
			tokens->text_bytes += reader_key(reader).size;
			reader_scan(reader, tokens);
		}
		break;
	case '[':
		tokens->arrays++;
		READER_EACH_ITEM(reader) {
			reader_scan(reader, tokens);
		}
		break;
	case '"':
		tokens->strings++;
		tokens->text_bytes += reader_view(reader).size;
		break;
	case 't':
	case 'f':
		tokens->booleans++;
		reader_bool(reader);
		break;
	case 'n':
		tokens->nulls++;
		if (!accept_word(reader, "null"))
			reader_fail(reader, "expected null");
		break;
	default:
		tokens->numbers++;
		tokens->text_bytes += reader_skip_number(reader);
	}
}

void reader_skip(struct reader *reader)
{
	struct tokens unused = { 0 };
	reader_scan(reader, &unused);
}

const char *codec_scan(struct tokens *tokens, struct string json, struct arena *arena)
{
	struct reader reader = reader_start(json, arena);
	*tokens = (struct tokens){ 0 };
	reader_scan(&reader, tokens);
	return reader_finish(&reader);
}
