#include "base/index.h"

#include <string.h>

struct entry {
	struct index_key key;
	uint32_t number;
};

struct index {
	GHashTable *entries;
	GStringChunk *storage; // far smaller than an allocation for each entry
};

static guint hash_key(const void *pointer)
{
	struct index_key key;
	memcpy(&key, pointer, sizeof key);
	const uint64_t odd = 0x9e3779b97f4a7c15;
	return (guint)((((key.a * odd + key.b) * odd + key.c) * odd) >> 32);
}

guint index_hash_word(const void *word)
{
	return hash_key(&(struct index_key){ .c = (uintptr_t)word });
}

static gboolean equal_keys(const void *left, const void *right)
{
	return !memcmp(left, right, sizeof(struct index_key));
}

struct index *index_new(void)
{
	struct index *index = g_new(struct index, 1);
	index->entries = g_hash_table_new(hash_key, equal_keys);
	index->storage = g_string_chunk_new(1 << 14);
	return index;
}

void index_free(struct index *index)
{
	if (!index)
		return;
	g_hash_table_unref(index->entries);
	g_string_chunk_free(index->storage);
	g_free(index);
}

bool index_add(struct index *index, struct index_key key, uint32_t *number)
{
	struct entry entry = { key, g_hash_table_size(index->entries) };
	const void *found = g_hash_table_lookup(index->entries, &key);
	if (found)
		memcpy(&entry, found, sizeof entry);
	else
		g_hash_table_add(
			index->entries,
			g_string_chunk_insert_len(index->storage, (char *)&entry, sizeof entry));
	*number = entry.number;
	return !found;
}
