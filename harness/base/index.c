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

struct first_child {
	uint32_t number, label; // the number is 0 if there is none
};

struct tree_index {
	GArray *firsts;	      // for each node
	struct index *others; // of the later children
	GArray *numbers;      // of those, as nodes
};

struct tree_index *tree_index_new(void)
{
	struct tree_index *tree = g_new(struct tree_index, 1);
	*tree = (struct tree_index){ g_array_new(FALSE, TRUE, sizeof(struct first_child)),
				     index_new(), g_array_new(FALSE, FALSE, sizeof(uint32_t)) };
	g_array_set_size(tree->firsts, 1);
	return tree;
}

void tree_index_free(struct tree_index *tree)
{
	if (!tree)
		return;
	g_array_unref(tree->firsts);
	index_free(tree->others);
	g_array_unref(tree->numbers);
	g_free(tree);
}

bool tree_index_add(struct tree_index *tree, uint32_t parent, uint32_t label, uint32_t *child)
{
	struct first_child *first = &g_array_index(tree->firsts, struct first_child, parent);
	uint32_t count = tree->firsts->len, other;
	if (!first->number)
		*first = (struct first_child){ count, label };
	*child = first->number;
	if (first->label != label) {
		if (index_add(tree->others, (struct index_key){ parent, label, 0 }, &other))
			g_array_append_val(tree->numbers, count);
		*child = g_array_index(tree->numbers, uint32_t, other);
	}
	if (*child == count)
		g_array_set_size(tree->firsts, count + 1);
	return *child == count;
}
