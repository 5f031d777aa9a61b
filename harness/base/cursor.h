// Takes values from untrusted bytes. Reading past the end gives zeros, and sets `overrun`.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const uint8_t *at, *end;
	bool overrun;
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
	return (struct cursor){ bytes, (const uint8_t *)bytes + size, false };
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return cursor->end - cursor->at;
}

static inline const void *take_items(struct cursor *cursor, uint64_t count, size_t size)
{
	const uint8_t *start = cursor->at;
	if (count > (size_t)(cursor->end - start) / size) {
		cursor->overrun = true;
		return NULL;
	}
	cursor->at += count * size;
	return start;
}

static inline void take_into(struct cursor *cursor, void *out, size_t size)
{
	const void *bytes = take_items(cursor, 1, size);
	if (bytes)
		memcpy(out, bytes, size);
}

static inline uint64_t take64(struct cursor *cursor)
{
	uint64_t value = 0;
	take_into(cursor, &value, sizeof value);
	return value;
}

static inline uint32_t take32(struct cursor *cursor)
{
	uint32_t value = 0;
	take_into(cursor, &value, sizeof value);
	return value;
}

static inline uint64_t take_varint(struct cursor *cursor)
{
	uint64_t number = 0;
	for (unsigned shift = 0; shift < 64 && cursor_left(cursor); shift += 7) {
		number |= (uint64_t)(*cursor->at & 0x7f) << shift;
		if (*cursor->at++ < 0x80)
			return number;
	}
	cursor->overrun = true;
	return 0;
}

static inline const uint64_t *take_words(struct cursor *cursor, uint64_t count)
{
	cursor->overrun |= (uintptr_t)cursor->at % sizeof(uint64_t) != 0;
	return cursor->overrun ? NULL : take_items(cursor, count, sizeof(uint64_t));
}

static inline const char *take_text(struct cursor *cursor)
{
	cursor->overrun |= !cursor->at || !memchr(cursor->at, '\0', cursor->end - cursor->at);
	return (const char *)cursor->at;
}
