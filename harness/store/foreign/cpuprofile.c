// V8's profiles, from Node, Deno or Chrome. A .cpuprofile lists its nodes. In a .heapprofile and in
// older .cpuprofile files, they are nested.
#include "base/index.h"
#include "store/foreign/reading.h"

struct cpu_node {
	const json_t *object;
	uint32_t parent; // its position plus 1, or 0
	uint32_t stack, depth;
	bool is_placed;
	uint64_t samples;
};

struct cpu_tree {
	struct reading *reading;
	GHashTable *positions; // id -> position plus 1
	struct cpu_node *nodes;
	size_t count;
};

static struct error *damaged(const char *what)
{
	return error_hint(error_new(FAULT_INPUT, "this .cpuprofile has %s", what),
			  "record it again");
}

static void *key_of(const json_t *id)
{
	return GSIZE_TO_POINTER((size_t)CLAMP(json_number_value(id), 0, 0x1p53));
}

static struct error *find(const struct cpu_tree *tree, const json_t *id, uint32_t *position)
{
	*position = GPOINTER_TO_UINT(g_hash_table_lookup(tree->positions, key_of(id)));
	return *position ? NULL : damaged("an id that no node has");
}

static struct error *link_nodes(struct cpu_tree *tree)
{
	for (uint32_t i = 0, child; i < tree->count; i++) {
		const json_t *parent = json_object_get(tree->nodes[i].object, "parent");
		const json_t *children = json_object_get(tree->nodes[i].object, "children");
		if (parent)
			TRY(find(tree, parent, &tree->nodes[i].parent));
		for (size_t j = 0; j < json_array_size(children); j++) {
			TRY(find(tree, json_array_get(children, j), &child));
			tree->nodes[child - 1].parent = i + 1;
		}
	}
	return NULL;
}

static uint32_t frame_of(struct reading *reading, const json_t *node)
{
	const json_t *call = json_object_get(node, "callFrame") ?: node;
	const char *name = json_string_value(json_object_get(call, "functionName"));
	// Its line is the function's first, so it is no sample's. It tells nameless ones apart. A
	// callFrame counts from 0.
	g_autofree char *nameless = g_strdup_printf(
		"(anonymous):%.0f",
		json_number_value(json_object_get(call, "lineNumber")) + (call != node));
	return reading_frame(reading, name && *name ? name : nameless,
			     json_string_value(json_object_get(call, "url")), (struct frame){ 0 });
}

// Gives a node its stack, after those above it. The root is no function.
static struct error *place(struct cpu_tree *tree, struct cpu_node *node)
{
	g_autoptr(GPtrArray) unplaced = g_ptr_array_new();
	for (; node->parent && !node->is_placed; node = &tree->nodes[node->parent - 1]) {
		if (unplaced->len > tree->count)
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

// The JSON parser limits the depth.
static struct error *read_nested(struct reading *reading, const json_t *node, uint32_t stack)
{
	const json_t *bytes = json_object_get(node, "selfSize"),
		     *hits = json_object_get(node, "hitCount"),
		     *children = json_object_get(node, "children");
	struct tally tally = { .node = stack, .samples = GPOINTER_TO_SIZE(key_of(hits)) };
	TRY(reading_add_value(reading, tally, json_number_value(bytes ?: hits)));
	for (size_t i = 0; i < json_array_size(children); i++) {
		const json_t *child = json_array_get(children, i);
		TRY(read_nested(
			reading, child,
			profile_add_node(reading->profile, stack, frame_of(reading, child))));
	}
	return NULL;
}

struct error *cpuprofile_read(struct reading *reading, const json_t *document)
{
	const json_t *head = json_object_get(document, "head");
	bool is_heap = json_object_get(head, "selfSize");
	if (!reading_takes_event(reading, is_heap ? "V8's heap sampler" : "V8's profiler"))
		return NULL;
	if (is_heap)
		reading_set_unit(reading, "bytes");
	if (head)
		return read_nested(reading, head, PROFILE_ROOT);

	const json_t *listed = json_object_get(document, "nodes"),
		     *samples = json_object_get(document, "samples");
	g_autoptr(GHashTable) positions = g_hash_table_new(index_hash_word, NULL);
	g_autofree struct cpu_node *nodes = g_new0(struct cpu_node, json_array_size(listed) + 1);
	struct cpu_tree tree = { reading, positions, nodes, json_array_size(listed) };
	for (guint i = 0; i < tree.count; i++) {
		nodes[i].object = json_array_get(listed, i);
		g_hash_table_insert(positions, key_of(json_object_get(nodes[i].object, "id")),
				    GUINT_TO_POINTER(i + 1));
		if (!json_array_size(samples))
			nodes[i].samples = GPOINTER_TO_SIZE(
				key_of(json_object_get(nodes[i].object, "hitCount")));
	}
	TRY(link_nodes(&tree));
	for (size_t i = 0; i < json_array_size(samples); i++) {
		uint32_t position;
		TRY(find(&tree, json_array_get(samples, i), &position));
		nodes[position - 1].samples++;
	}
	for (struct cpu_node *node = nodes; node < nodes + tree.count; node++) {
		TRY(place(&tree, node));
		TRY(reading_add(reading, (struct tally){ .node = node->stack,
							 .samples = node->samples,
							 .weight = node->samples }));
	}
	return NULL;
}
