// Memory that is kept from one iteration to the next. Zeroed structs are empty and ready to use.
#pragma once

#include "schema.h"

// Holds the strings and lists of decoded values.
struct arena {
	char *next;
	size_t left;
	struct arena_block *first, *current;
};

// Gives up every allocation. The same allocations again take no more memory.
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);
// Moves to a block with room for `size` bytes. False when out of memory.
bool arena_grow(struct arena *arena, size_t size);

// Aligned to 8 bytes. NULL when out of memory.
static inline void *arena_take(struct arena *arena, size_t size)
{
	size = (size + 7) & ~(size_t)7;
	if (size >= arena->left && !arena_grow(arena, size))
		return NULL;
	void *taken = arena->next;
	arena->next += size;
	arena->left -= size;
	return taken;
}

// Holds encoded text. Set `size` to 0 to use it again, and free `bytes` at the end.
struct buffer {
	char *bytes;
	size_t size, capacity;
};

bool buffer_grow(struct buffer *buffer, size_t more);

// Makes room for `more` bytes past `size`. False when out of memory.
static inline bool buffer_reserve(struct buffer *buffer, size_t more)
{
	return more < buffer->capacity - buffer->size || buffer_grow(buffer, more);
}
