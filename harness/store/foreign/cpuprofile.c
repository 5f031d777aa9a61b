// V8's profiles, from Node, Deno or Chrome. A .cpuprofile lists its nodes. In a .heapprofile and in
// older .cpuprofile files, they are nested.
#include "base/index.h"
#include "base/interrupt.h"
#include "store/foreign/reading.h"

#include <math.h>
#include <string.h>

struct cpu_node {
	const struct tape_value *object;
	uint32_t parent; // its position plus 1, or 0
	uint32_t stack, depth;
	bool is_placed;
	uint64_t samples;
};

struct cpu_tree {
	struct reading *reading;
	struct index *ids; // numbered as the nodes are
	GArray *nodes;
};

static struct error *damaged(const char *what)
{
	return error_hint(error_new(FAULT_INPUT, "this .cpuprofile has %s", what),
			  "record it again");
}

static struct cpu_node *node_at(const struct cpu_tree *tree, uint32_t position)
{
	return &g_array_index(tree->nodes, struct cpu_node, position);
}

// Some converters write ids as strings.
static struct error *number_id(struct cpu_tree *tree, const struct tape_value *id,
			       uint32_t *position)
{
	struct index_key key = { .a = (uintptr_t)tape_text(id) };
	double number = tape_number(id);
	if (!key.a && isnan(number))
		return damaged("an id that is neither a number nor a string");
	memcpy(&key.b, &number, sizeof number);
	index_add(tree->ids, key, position);
	return interrupt_check();
}

static struct error *find(struct cpu_tree *tree, const struct tape_value *id, uint32_t *position)
{
	TRY(number_id(tree, id, position));
	return *position < tree->nodes->len ? NULL : damaged("an id that no node has");
}

// It may be absent.
static struct error *get_list(const struct tape_value *object, const char *key,
			      const struct tape_value **list)
{
	*list = tape_get(object, key);
	bool is_wrong = *list && (*list)->type != TAPE_LIST && (*list)->type != TAPE_OTHER;
	return is_wrong ? damaged("nodes, children or samples that are not a list") : NULL;
}

// 0 if it is absent.
static struct error *get_count(const struct tape_value *node, const char *key, uint64_t *count)
{
	const struct tape_value *value = tape_get(node, key);
	double number = value && value->type != TAPE_OTHER ? tape_number(value) : 0;
	if (!(number >= 0 && number < 0x1p63))
		return damaged("a hitCount or a selfSize that is not a count");
	*count = (uint64_t)round(number);
	return NULL;
}

static struct error *list_nodes(struct cpu_tree *tree, const struct tape_value *document)
{
	const struct tape_value *listed, *children;
	uint32_t position = 0;
	TRY(get_list(document, "nodes", &listed));
	TAPE_EACH(object, listed) {
		TRY(number_id(tree, tape_get(object, "id"), &position));
		if (position < tree->nodes->len)
			return damaged("two nodes with one id");
		g_array_append_vals(tree->nodes, &(struct cpu_node){ .object = object }, 1);
	}
	for (uint32_t i = 0; i < tree->nodes->len; i++) {
		const struct tape_value *parent = tape_get(node_at(tree, i)->object, "parent");
		if (parent) {
			TRY(find(tree, parent, &position));
			node_at(tree, i)->parent = position + 1;
		}
		TRY(get_list(node_at(tree, i)->object, "children", &children));
		TAPE_EACH(child, children) {
			TRY(find(tree, child, &position));
			node_at(tree, position)->parent = i + 1;
		}
	}
	return NULL;
}

static struct error *list_nested_nodes(struct cpu_tree *tree, const struct tape_value *head)
{
	g_array_append_vals(tree->nodes, &(struct cpu_node){ .object = head }, 1);
	for (uint32_t i = 0; i < tree->nodes->len; i++) {
		const struct tape_value *children;
		TRY(get_list(node_at(tree, i)->object, "children", &children));
		TAPE_EACH(child, children) {
			struct cpu_node node = { .object = child, .parent = i + 1 };
			g_array_append_val(tree->nodes, node);
		}
	}
	return NULL;
}

static uint32_t frame_of(struct reading *reading, const struct tape_value *node)
{
	const struct tape_value *call = tape_get(node, "callFrame") ?: node;
	const char *name = tape_text(tape_get(call, "functionName"));
	g_autofree char *nameless = NULL;
	// Its line is the function's first, so it is no sample's. It tells nameless ones apart. A
	// callFrame counts from 0.
	double line = tape_number(tape_get(call, "lineNumber"));
	if (!name || !*name)
		name = nameless = g_strdup_printf("(anonymous):%.0f",
						  (isnan(line) ? 0 : line) + (call != node));
	return reading_frame(reading, name, tape_text(tape_get(call, "url")), (struct frame){ 0 });
}

// Gives a node its stack, after those above it. The root is no function.
static struct error *place(struct cpu_tree *tree, struct cpu_node *node)
{
	g_autoptr(GPtrArray) unplaced = g_ptr_array_new();
	for (; node->parent && !node->is_placed; node = node_at(tree, node->parent - 1)) {
		if (unplaced->len > tree->nodes->len)
			return damaged("a node that is its own caller");
		g_ptr_array_add(unplaced, node);
	}
	for (guint i = unplaced->len; i--; node = unplaced->pdata[i]) {
		struct cpu_node *child = unplaced->pdata[i];
		uint32_t frame = frame_of(tree->reading, child->object);
		child->stack = profile_add_node(tree->reading->profile, node->stack, frame);
		child->is_placed = true;
		child->depth = node->depth + 1;
		TRY(reading_check_depth(child->depth));
	}
	return NULL;
}

struct error *cpuprofile_read(struct reading *reading, const struct tape_value *document)
{
	const struct tape_value *head = tape_get(document, "head"), *samples = NULL;
	bool is_heap = tape_get(head, "selfSize");
	if (!reading_takes_event(reading, is_heap ? "V8's heap sampler" : "V8's profiler"))
		return NULL;
	if (is_heap)
		reading_set_unit(reading, "bytes");

	SCOPED(index) struct index *ids = index_new();
	g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(struct cpu_node));
	struct cpu_tree tree = { reading, ids, nodes };
	TRY(head ? list_nested_nodes(&tree, head) : list_nodes(&tree, document));
	if (!head)
		TRY(get_list(document, "samples", &samples));
	TAPE_EACH(id, samples) {
		uint32_t position = 0;
		TRY(find(&tree, id, &position));
		node_at(&tree, position)->samples++;
	}
	for (uint32_t i = 0; i < nodes->len; i++) {
		struct cpu_node *node = node_at(&tree, i);
		TRY(place(&tree, node));
		if (!tape_count(samples))
			TRY(get_count(node->object, "hitCount", &node->samples));
		struct tally tally = { .node = node->stack,
				       .samples = node->samples,
				       .weight = node->samples };
		if (is_heap)
			TRY(get_count(node->object, "selfSize", &tally.weight));
		TRY(reading_add(reading, tally));
	}
	return NULL;
}
