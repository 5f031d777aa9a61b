// Numbers the distinct keys of up to three words, in the order first seen.
#pragma once

#include "base/scoped.h"

#include <stdbool.h>
#include <stdint.h>

struct index_key {
	uint64_t a, b, c;
};

struct index;

struct index *index_new(void);
void index_free(struct index *index);
DEFINE_SCOPED(index, index_free)

// For a GHashTable whose keys are 64-bit numbers. GLib's own hash sees only their lower half.
guint index_hash_word(const void *word);

// Sets the key's number, counting from 0, and says whether the key is new.
bool index_add(struct index *index, struct index_key key, uint32_t *number);

// Numbers the nodes of a tree in the order first seen. Node 0 is the root. Most calls have one
// callee, which this finds without hashing.
struct tree_index;

struct tree_index *tree_index_new(void);
void tree_index_free(struct tree_index *tree);
DEFINE_SCOPED(tree_index, tree_index_free)

// Sets the number of the child of `parent` that has the label, and says whether it is new.
bool tree_index_add(struct tree_index *tree, uint32_t parent, uint32_t label, uint32_t *child);
