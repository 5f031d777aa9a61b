#include "storage.h"

#include <stdlib.h>

enum {
	BLOCK_SIZE = 256 * 1024
};

struct arena_block {
	struct arena_block *next;
	size_t size;
	char bytes[];
};

void arena_reset(struct arena *arena)
{
	*arena = (struct arena){ .first = arena->first };
}

void arena_free(struct arena *arena)
{
	for (struct arena_block *block = arena->first, *next; block; block = next) {
		next = block->next;
		free(block);
	}
	*arena = (struct arena){ 0 };
}

bool arena_grow(struct arena *arena, size_t size)
{
	struct arena_block **link = arena->current ? &arena->current->next : &arena->first;
	while (*link && (*link)->size < size)
		link = &(*link)->next;
	if (!*link) {
		size = size > BLOCK_SIZE ? size : BLOCK_SIZE;
		*link = malloc(sizeof **link + size);
		if (!*link)
			return false;
		**link = (struct arena_block){ .size = size };
	}
	arena->current = *link;
	arena->next = arena->current->bytes;
	arena->left = arena->current->size;
	return true;
}

bool buffer_grow(struct buffer *buffer, size_t more)
{
	size_t capacity = 2 * (buffer->size + more) + 256;
	char *bytes = realloc(buffer->bytes, capacity);
	if (!bytes)
		return false;
	buffer->bytes = bytes;
	buffer->capacity = capacity;
	return true;
}
