// V8's dump gives a line and a column for each stretch of code, but for an inlined function neither
// its name nor its script. Baseline code has nothing inlined, and a function gets that before it
// can be inlined. So its positions tell whose the positions of optimised code are.
#include "runtime/node/v8_lines.h"

#include "base/cursor.h"
#include "base/index.h"
#include "base/text.h"
#include "runtime/method_name.h"
#include "runtime/node/source_maps.h"

// V8 adds this to each address, for the ELF header that an old `perf inject` put before the code.
#define ADDRESS_BIAS 64
#define ENTRY_BYTES 16 // before its script's name
#define BASELINE_MARK ":^"
// Another function may have a position or two in common by chance.
#define SURE_MATCHES 3
#define MOST_OWNERS 256 // of one position

struct position {
	uint64_t offset;
	uint64_t place; // the line, above the column
};

struct owner {
	const char *raw_name; // interned
	struct method method;
	unsigned places, matches; // with the code at hand
};

// Node 20 often writes the right number of bytes for a script's name, but from freed memory. They
// may hold zeros, so the name ends where a likely next entry starts.
static size_t name_length(const struct cursor *cursor, uint64_t address, uint64_t end)
{
	for (size_t length = 0; length + 1 + ENTRY_BYTES < cursor_left(cursor); length++) {
		uint64_t next;
		memcpy(&next, cursor->at + length + 1, sizeof next);
		if (!cursor->at[length] && next >= address && next <= end)
			return length;
	}
	return cursor_left(cursor);
}

static GArray *positions_of(const struct jit_code *code)
{
	GArray *positions = g_array_new(FALSE, FALSE, sizeof(struct position));
	struct cursor cursor = cursor_over(code->lines, code->lines_size);
	uint64_t start = take64(&cursor) + ADDRESS_BIAS, count = take64(&cursor);
	while (count-- && start == code->span.start + ADDRESS_BIAS) {
		uint64_t address = take64(&cursor), line = take32(&cursor);
		struct position position = { address - start, line << 32 | take32(&cursor) };
		if (cursor.overrun || position.offset > code->span.end - code->span.start)
			break;
		g_array_append_val(positions, position);
		take_items(&cursor,
			   name_length(&cursor, address, code->span.end + ADDRESS_BIAS) + 1, 1);
	}
	return positions;
}

// `owners` leads from a place to the GPtrArray of the functions that have it.
static void add_owner(GHashTable *owners, struct owner *owner, const GArray *positions)
{
	for (guint i = 0; i < positions->len; i++) {
		void *place = GSIZE_TO_POINTER(g_array_index(positions, struct position, i).place);
		GPtrArray *known = g_hash_table_lookup(owners, place);
		if (!known)
			g_hash_table_insert(owners, place, known = g_ptr_array_new());
		if (known->len >= MOST_OWNERS ||
		    (known->len && known->pdata[known->len - 1] == owner))
			continue;
		g_ptr_array_add(known, owner);
		owner->places++;
	}
}

static void count_matches(GHashTable *owners, const GArray *positions, int step)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(index_hash_word, NULL);
	for (guint i = 0; i < positions->len; i++) {
		void *place = GSIZE_TO_POINTER(g_array_index(positions, struct position, i).place);
		const GPtrArray *known =
			g_hash_table_add(seen, place) ? g_hash_table_lookup(owners, place) : NULL;
		for (guint j = 0; known && j < known->len; j++)
			((struct owner *)known->pdata[j])->matches += step;
	}
}

static bool is_same_function(const struct method *a, const struct method *b)
{
	return a->name == b->name && a->file == b->file && a->line == b->line;
}

// The code's own function if it has the place, or else the one that fits clearly best; or NULL.
static const struct owner *owner_of(const GPtrArray *known, const struct method *own)
{
	const struct owner *best = NULL;
	bool is_tied = false;
	for (guint i = 0; known && i < known->len; i++) {
		const struct owner *owner = known->pdata[i];
		if (is_same_function(&owner->method, own))
			return owner;
		if (owner->matches < SURE_MATCHES && 2 * owner->matches < owner->places)
			continue;
		if (best && owner->matches == best->matches)
			is_tied |= !is_same_function(&owner->method, &best->method);
		if (!best || owner->matches > best->matches) {
			best = owner;
			is_tied = false;
		}
	}
	return is_tied ? NULL : best;
}

static void write_code(struct notes_writer *writer, GHashTable *owners,
		       const struct source_maps *maps, const struct jit_code *code)
{
	struct method own = method_name_parse(code->name);
	g_autoptr(GArray) positions = positions_of(code);
	if (!own.file || !own.line || !positions->len)
		return;
	count_matches(owners, positions, 1);
	notes_writer_add(writer, "code %lu %lu", code->span.start, code->from_ns);
	for (guint i = 0; i < positions->len; i++) {
		const struct position *at = &g_array_index(positions, struct position, i);
		const struct owner *owner =
			owner_of(g_hash_table_lookup(owners, GSIZE_TO_POINTER(at->place)), &own);
		uint32_t line = at->place >> 32;
		// Optimised code starts at its function's head, which baseline code has no position
		// for.
		struct noted_frame frames[2] = { { .file = own.file,
						   .line = !i && line == own.line ? line : 0 } };
		bool is_inlined = owner && !is_same_function(&owner->method, &own);
		if (owner)
			frames[is_inlined] =
				(struct noted_frame){ is_inlined ? owner->raw_name : NULL,
						      owner->method.file, line, 0 };
		struct noted_frame *last = &frames[is_inlined];
		last->line = source_maps_line(maps, last->file, last->line, (uint32_t)at->place);
		notes_writer_add_place(writer, at->offset, frames, 1 + is_inlined);
	}
	notes_writer_end_row(writer);
	count_matches(owners, positions, -1);
}

// A function's name has a line too, which tells it from others of that name.
static void write_start(struct notes_writer *writer, const struct source_maps *maps,
			const char *name)
{
	struct method own = method_name_parse(name);
	if (!own.line)
		return;
	uint32_t column = (uint32_t)MAX(strtol(strrchr(name, ':') + 1, NULL, 10), 0);
	uint32_t line = source_maps_line(maps, own.file, own.line, column);
	if (line == own.line)
		return;
	notes_writer_add(writer, "start %u %u", notes_writer_name(writer, text_intern(name)), line);
	notes_writer_end_row(writer);
}

struct error *v8_lines_write(struct notes_writer *writer)
{
	const struct jit_code *codes = (const struct jit_code *)writer->codes->data;
	g_autofree struct owner *functions = g_new0(struct owner, writer->codes->len);
	g_autoptr(GHashTable) owners = g_hash_table_new_full(index_hash_word, NULL, NULL,
							     (GDestroyNotify)g_ptr_array_unref);
	for (guint i = 0; i < writer->codes->len; i++) {
		if (!codes[i].lines || !strstr(codes[i].name, BASELINE_MARK))
			continue;
		g_autoptr(GArray) positions = positions_of(&codes[i]);
		functions[i] = (struct owner){ text_intern(codes[i].name),
					       method_name_parse(codes[i].name), 0, 0 };
		add_owner(owners, &functions[i], positions);
	}
	SCOPED(source_maps)
	struct source_maps *maps = source_maps_load(writer->left_in, writer->pid);
	for (guint i = 0; i < writer->codes->len; i++) {
		write_start(writer, maps, codes[i].name);
		if (codes[i].lines)
			write_code(writer, owners, maps, &codes[i]);
	}
	return NULL;
}
