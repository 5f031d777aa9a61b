// The events' layouts are those of ClrEtwAll.man in dotnet/runtime.
#include "runtime/dotnet/method_lines.h"

#include "base/index.h"
#include "base/text.h"
#include "runtime/dotnet/pdb.h"

#define RUNDOWN_METHOD 144
#define RUNDOWN_IL_MAP 150
#define RUNDOWN_MODULE 154
#define PRIVATE_INLINE_TREE 189
#define IL_PROLOG ((uint32_t)-2)
// Above this are the marks for a prologue, an epilogue and no line.
#define LONGEST_IL 0x40000
#define NODE_BYTES 20
#define MAPPING_BYTES 13
#define DEEPEST_INLINING 32

// One compilation of a method.
struct version {
	uint64_t method, module, start;
	uint32_t token;
	GByteArray *il_map, *inline_tree;
};

struct assembly {
	char *path;
	bool was_opened;
	struct pdb *pdb;
};

struct method_lines {
	struct index *numbers; // of the versions, by method and version
	GArray *versions;
	GHashTable *assemblies; // by module
	GHashTable *codes;	// a start -> struct jit_code
	GHashTable *named;	// a method -> a struct version that has code
	struct notes_writer *writer;
};

static void version_clear(void *pointer)
{
	struct version *version = pointer;
	g_byte_array_unref(version->il_map);
	g_byte_array_unref(version->inline_tree);
}

static void assembly_free(void *pointer)
{
	struct assembly *assembly = pointer;
	pdb_close(assembly->pdb);
	g_free(assembly->path);
	g_free(assembly);
}

struct method_lines *method_lines_new(void)
{
	struct method_lines *lines = g_new0(struct method_lines, 1);
	lines->numbers = index_new();
	lines->versions = g_array_new(FALSE, FALSE, sizeof(struct version));
	g_array_set_clear_func(lines->versions, version_clear);
	lines->assemblies = g_hash_table_new_full(index_hash_word, NULL, NULL, assembly_free);
	lines->codes = g_hash_table_new(index_hash_word, NULL);
	lines->named = g_hash_table_new(index_hash_word, NULL);
	return lines;
}

void method_lines_free(struct method_lines *lines)
{
	index_free(lines->numbers);
	g_array_unref(lines->versions);
	g_hash_table_unref(lines->assemblies);
	g_hash_table_unref(lines->codes);
	g_hash_table_unref(lines->named);
	g_free(lines);
}

static struct version *version_of(struct method_lines *lines, uint64_t method, uint64_t id)
{
	uint32_t number;
	if (index_add(lines->numbers, (struct index_key){ method, id, 0 }, &number))
		g_array_append_vals(lines->versions,
				    &(struct version){ .method = method,
						       .il_map = g_byte_array_new(),
						       .inline_tree = g_byte_array_new() },
				    1);
	return &g_array_index(lines->versions, struct version, number);
}

static void take_method(struct method_lines *lines, struct cursor payload)
{
	uint64_t method = take64(&payload), module = take64(&payload), start = take64(&payload);
	take32(&payload); // its size
	uint32_t token = take32(&payload);
	take32(&payload); // its flags
	for (int name = 0; name < 3; name++)
		g_free(nettrace_take_text(&payload));
	take_items(&payload, 1, 2);
	// The first version has a shorter event.
	struct version *version = version_of(lines, method, take64(&payload));
	version->module = module;
	version->start = start;
	version->token = token;
}

void method_lines_take(struct method_lines *lines, const struct nettrace_event *event)
{
	struct cursor payload = cursor_over(event->payload, event->size);
	bool is_rundown = !strcmp(event->provider, DOTNET_RUNDOWN_PROVIDER);
	if (is_rundown && event->id == RUNDOWN_METHOD) {
		take_method(lines, payload);
	} else if (is_rundown && event->id == RUNDOWN_IL_MAP) {
		uint64_t method = take64(&payload);
		GByteArray *map = version_of(lines, method, take64(&payload))->il_map;
		take_items(&payload, 1, 1);
		if (!map->len)
			g_byte_array_append(map, payload.at, cursor_left(&payload));
	} else if (is_rundown && event->id == RUNDOWN_MODULE) {
		void *module = GSIZE_TO_POINTER(take64(&payload));
		take_items(&payload, 2, 8);
		struct assembly assembly = { .path = nettrace_take_text(&payload) };
		g_hash_table_insert(lines->assemblies, module,
				    g_memdup2(&assembly, sizeof assembly));
	} else if (event->id == PRIVATE_INLINE_TREE &&
		   !strcmp(event->provider, DOTNET_PRIVATE_PROVIDER)) {
		take_items(&payload, 1, 2);
		uint64_t method = take64(&payload);
		GByteArray *tree = version_of(lines, method, take64(&payload))->inline_tree;
		take_items(&payload, 2, 8); // which IL it is, and which chunk of how many bytes
		g_byte_array_append(tree, payload.at, cursor_left(&payload));
	}
}

static struct noted_frame frame_of(struct method_lines *lines, const struct version *version,
				   uint32_t il_offset)
{
	struct noted_frame frame = { 0 };
	struct assembly *assembly =
		g_hash_table_lookup(lines->assemblies, GSIZE_TO_POINTER(version->module));
	if (assembly && !assembly->was_opened) {
		assembly->was_opened = true;
		assembly->pdb = pdb_open(assembly->path);
	}
	if (!assembly || !assembly->pdb)
		return frame;
	const GArray *points = pdb_sequence_points(assembly->pdb, version->token);
	il_offset = il_offset == IL_PROLOG ? 0 : il_offset;
	for (guint i = 0; i < points->len; i++) {
		const struct sequence_point *point =
			&g_array_index(points, struct sequence_point, i);
		if (i && point->il_offset > il_offset)
			break;
		frame.file = point->file;
		frame.line = il_offset < LONGEST_IL ? point->line : 0;
	}
	// A build for release puts this in place of the repository's folder.
	if (frame.file && g_str_has_prefix(frame.file, "/_/"))
		frame.file = notes_writer_locate(lines->writer, frame.file + strlen("/_/"));
	return frame;
}

// From this offset in the code on, the IL offset is this: in the method itself, and in a node of
// its inline tree.
struct mark {
	uint32_t native, il_offset, node;
	bool is_of_tree;
};

static int by_place(const void *left, const void *right)
{
	const struct mark *a = left, *b = right;
	return a->native != b->native ? (a->native > b->native) - (a->native < b->native)
				      : a->is_of_tree - b->is_of_tree;
}

struct inlined {
	uint64_t method;
	uint32_t child, sibling, parent;
};

static void read_tree(const GByteArray *bytes, GArray *nodes, GArray *marks)
{
	struct cursor cursor = cursor_over(bytes->data, bytes->len);
	uint64_t count = take32(&cursor), mappings = take32(&cursor);
	if (count * NODE_BYTES + mappings * MAPPING_BYTES > cursor_left(&cursor))
		return;
	g_array_set_size(nodes, count);
	struct inlined *all = (struct inlined *)nodes->data;
	for (uint32_t i = 0; i < count; i++) {
		all[i].method = take64(&cursor);
		take32(&cursor); // where it is called, which a release build leaves unset
		uint32_t child = take32(&cursor), sibling = take32(&cursor);
		all[i].child = child < count ? child : 0;
		all[i].sibling = sibling < count ? sibling : 0;
	}
	for (uint32_t i = 0, steps = 0; i < count; i++)
		for (uint32_t at = all[i].child; at && steps++ < count; at = all[at].sibling)
			all[at].parent = i;
	while (mappings--) {
		struct mark mark = { .il_offset = take32(&cursor), .is_of_tree = true };
		mark.node = take32(&cursor);
		mark.native = take32(&cursor);
		take_items(&cursor, 1, 1);
		if (mark.node < count)
			g_array_append_val(marks, mark);
	}
}

static void read_il_map(const GByteArray *bytes, GArray *marks)
{
	struct cursor offsets = cursor_over(bytes->data, bytes->len);
	uint16_t count = 0;
	take_into(&offsets, &count, sizeof count);
	struct cursor natives = offsets;
	take_items(&natives, count, sizeof(uint32_t));
	while (count-- && !natives.overrun) {
		struct mark mark = { .il_offset = take32(&offsets), .native = take32(&natives) };
		if (!natives.overrun)
			g_array_append_val(marks, mark);
	}
}

// Adds those of the node and its callers, the outermost first. A method that never ran by itself
// has no name, and counts as its caller.
static void add_inlined(struct method_lines *lines, const GArray *nodes, uint32_t node,
			uint32_t il_offset, unsigned depth, GArray *frames)
{
	if (!node || depth == DEEPEST_INLINING)
		return;
	const struct inlined *inlined = &g_array_index(nodes, struct inlined, node);
	add_inlined(lines, nodes, inlined->parent, LONGEST_IL, depth + 1, frames);
	const struct version *version =
		g_hash_table_lookup(lines->named, GSIZE_TO_POINTER(inlined->method));
	if (!version)
		return;
	const struct jit_code *code =
		g_hash_table_lookup(lines->codes, GSIZE_TO_POINTER(version->start));
	struct noted_frame frame = frame_of(lines, version, il_offset);
	frame.name = text_intern(code->name);
	g_array_append_val(frames, frame);
}

static void write_version(struct method_lines *lines, const struct version *version,
			  const struct jit_code *code)
{
	g_autoptr(GArray) nodes = g_array_new(FALSE, TRUE, sizeof(struct inlined));
	g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
	read_il_map(version->il_map, marks);
	read_tree(version->inline_tree, nodes, marks);
	if (!marks->len || (nodes->len < 2 && !frame_of(lines, version, 0).file))
		return;
	g_array_sort(marks, by_place);
	notes_writer_add(lines->writer, "code %lu %lu", code->span.start, code->from_ns);
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct noted_frame));
	uint32_t own_offset = IL_PROLOG;
	for (guint i = 0; i < marks->len; i++) {
		const struct mark *mark = &g_array_index(marks, struct mark, i);
		if (!mark->node)
			own_offset = mark->il_offset;
		if (i + 1 < marks->len && mark[1].native == mark->native)
			continue;
		struct noted_frame own = frame_of(lines, version, own_offset);
		g_array_append_val(g_array_set_size(frames, 0), own);
		add_inlined(lines, nodes, mark->node, mark->il_offset, 0, frames);
		notes_writer_add_place(lines->writer, mark->native, (void *)frames->data,
				       frames->len);
	}
	notes_writer_end_row(lines->writer);
}

void method_lines_write(struct method_lines *lines, struct notes_writer *writer)
{
	lines->writer = writer;
	for (guint i = 0; i < writer->codes->len; i++) {
		struct jit_code *code = &g_array_index(writer->codes, struct jit_code, i);
		g_hash_table_insert(lines->codes, GSIZE_TO_POINTER(code->span.start), code);
	}
	for (int pass = 0; pass < 2; pass++) {
		for (guint i = 0; i < lines->versions->len; i++) {
			struct version *version =
				&g_array_index(lines->versions, struct version, i);
			const struct jit_code *code =
				g_hash_table_lookup(lines->codes, GSIZE_TO_POINTER(version->start));
			if (code && pass)
				write_version(lines, version, code);
			else if (code)
				g_hash_table_insert(lines->named, GSIZE_TO_POINTER(version->method),
						    version);
		}
	}
}
