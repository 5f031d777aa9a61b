#include "runtime/dotnet/nettrace.h"

#include <math.h>
#include <string.h>

#define PREAMBLE "Nettrace\x14\0\0\0!FastSerialization.1"
#define LATER_PREAMBLE "Nettrace\0\0\0\0"
#define POINTER_SIZE_AT 32 // in the trace's fields
#define NEWEST_VERSION 5
#define TRACE_FIELDS_SIZE 48
#define GUID_SIZE 16
#define MAX_NAME_SIZE 64
#define MAX_BLOCK_SIZE (16 << 20)
#define MAX_NESTING 16

enum tag {
	TAG_NULL = 1,
	TAG_BEGIN = 5,
	TAG_END = 6
};
enum type {
	TYPE_OBJECT = 1,
	TYPE_SINGLE = 13,
	TYPE_DOUBLE = 14,
	TYPE_STRING = 18
};

// Which parts a compressed event header has.
enum {
	HAS_KIND = 1,
	HAS_SEQUENCE = 2,
	HAS_THREAD = 4,
	HAS_STACK = 8,
	HAS_ACTIVITY = 16,
	HAS_RELATED_ACTIVITY = 32,
	HAS_SIZE = 128,
};

struct field {
	uint32_t type;
	char *name;
};

struct kind {
	char *provider, *name;
	uint32_t id;
	GArray *fields;
};

struct nettrace {
	nettrace_sink *sink;
	void *context;
	GHashTable *kinds, *stacks;
	GByteArray *pending;
	uint64_t offset; // of `pending` in the stream
	bool has_ended;
	const char *unread_kind; // why it is given up, if not for damage
};

// Once a cursor has run short, it gives nothing more.
static struct cursor take(struct cursor *cursor, size_t size)
{
	const void *bytes = cursor->overrun ? NULL : take_items(cursor, size, 1);
	return bytes ? cursor_over(bytes, size) : (struct cursor){ .overrun = true };
}

static uint64_t take_number(struct cursor *cursor, size_t size)
{
	struct cursor part = take(cursor, size);
	uint64_t number = 0;
	for (size_t i = 0; i < cursor_left(&part); i++)
		number |= (uint64_t)part.at[i] << (8 * i);
	return number;
}

char *nettrace_take_text(struct cursor *cursor)
{
	g_autoptr(GArray) units = g_array_new(true, false, sizeof(gunichar2));
	for (gunichar2 unit; (unit = take_number(cursor, sizeof(unit)));)
		g_array_append_val(units, unit);
	char *text = units->len ? g_utf16_to_utf8((void *)units->data, -1, NULL, NULL, NULL) : NULL;
	return text ? text : g_strdup("");
}

static bool equals(struct cursor part, const char *text)
{
	return part.at && cursor_left(&part) == strlen(text) &&
	       !memcmp(part.at, text, cursor_left(&part));
}

static void field_clear(void *field)
{
	g_free(((struct field *)field)->name);
}

static void kind_free(void *data)
{
	struct kind *kind = data;
	g_free(kind->provider);
	g_free(kind->name);
	g_array_unref(kind->fields);
	g_free(kind);
}

// An object takes no room of its own in a payload, so its fields are listed in its place.
static void take_fields(struct cursor *cursor, GArray *fields, unsigned depth)
{
	cursor->overrun |= depth > MAX_NESTING;
	for (uint64_t count = take_number(cursor, 4); count && !cursor->overrun; count--) {
		struct field field = { .type = take_number(cursor, 4) };
		if (field.type == TYPE_OBJECT)
			take_fields(cursor, fields, depth + 1);
		field.name = nettrace_take_text(cursor);
		if (field.type == TYPE_OBJECT)
			g_free(field.name);
		else
			g_array_append_val(fields, field);
	}
}

static bool define_kind(struct nettrace *reader, struct cursor payload)
{
	struct kind *kind = g_new0(struct kind, 1);
	uint32_t key = take_number(&payload, 4);
	kind->provider = nettrace_take_text(&payload);
	kind->id = take_number(&payload, 4);
	kind->name = nettrace_take_text(&payload);
	kind->fields = g_array_new(false, false, sizeof(struct field));
	g_array_set_clear_func(kind->fields, field_clear);
	take(&payload, 16); // keywords, version and level
	bool is_whole = !payload.overrun;
	// Fields that cannot be understood do not stop the event from being counted or skipped.
	take_fields(&payload, kind->fields, 0);
	if (payload.overrun)
		g_array_set_size(kind->fields, 0);
	g_hash_table_insert(reader->kinds, GUINT_TO_POINTER(key), kind);
	return is_whole;
}

struct header {
	uint32_t key, size, stack;
	uint64_t tid, time_ns;
};

static bool deliver(const struct nettrace *reader, const struct header *header,
		    struct cursor payload)
{
	const struct kind *kind = g_hash_table_lookup(reader->kinds, GUINT_TO_POINTER(header->key));
	GBytes *stack = g_hash_table_lookup(reader->stacks, GUINT_TO_POINTER(header->stack));
	gsize stack_size = 0;
	const uint64_t *frames = stack ? g_bytes_get_data(stack, &stack_size) : NULL;
	if (kind && reader->sink)
		reader->sink(&(struct nettrace_event){ kind->provider, kind->name, kind->id,
						       kind->fields, payload.at,
						       cursor_left(&payload), header->time_ns,
						       header->tid, frames,
						       stack_size / sizeof *frames },
			     reader->context);
	return kind != NULL;
}

// What a header leaves out is as in the one before it.
static void take_header(struct cursor *block, struct header *header)
{
	uint64_t flags = take_number(block, 1);
	if (flags & HAS_KIND)
		header->key = take_varint(block);
	for (int unused = flags & HAS_SEQUENCE ? 3 : 0; unused; unused--)
		take_varint(block);
	if (flags & HAS_THREAD)
		header->tid = take_varint(block);
	if (flags & HAS_STACK)
		header->stack = take_varint(block);
	header->time_ns += take_varint(block);
	take(block, flags & HAS_ACTIVITY ? GUID_SIZE : 0);
	take(block, flags & HAS_RELATED_ACTIVITY ? GUID_SIZE : 0);
	if (flags & HAS_SIZE)
		header->size = take_varint(block);
}

// Their numbers start again after each sequence point.
static void read_stacks(struct nettrace *reader, struct cursor block)
{
	uint32_t number = take_number(&block, 4);
	for (uint32_t count = take_number(&block, 4); count && !block.overrun; count--) {
		struct cursor stack = take(&block, take_number(&block, 4));
		g_hash_table_insert(reader->stacks, GUINT_TO_POINTER(number++),
				    g_bytes_new(stack.at, cursor_left(&stack)));
	}
}

static bool read_events(struct nettrace *reader, struct cursor block, bool are_definitions)
{
	size_t header_size = take_number(&block, 2);
	// Runtimes always compress event headers.
	if (!(take_number(&block, 2) & 1) || header_size < 4)
		return false;
	take(&block, header_size - 4);
	struct header header = { 0 };
	while (cursor_left(&block) && !block.overrun) {
		take_header(&block, &header);
		struct cursor payload = take(&block, header.size);
		if (payload.overrun || !(are_definitions ? define_kind(reader, payload)
							 : deliver(reader, &header, payload)))
			return false;
	}
	return !block.overrun;
}

// These two return false for damage, and leave the cursor short if more bytes are needed.
static bool read_preamble(struct nettrace *reader, struct cursor *cursor)
{
	struct cursor part = take(cursor, sizeof(PREAMBLE) - 1);
	if (!part.overrun && !memcmp(part.at, LATER_PREAMBLE, sizeof(LATER_PREAMBLE) - 1))
		reader->unread_kind = "of version 6 or later";
	return part.overrun || !memcmp(part.at, PREAMBLE, cursor_left(&part));
}

static bool read_object(struct nettrace *reader, struct cursor *cursor)
{
	const uint8_t *start = cursor->at;
	uint64_t tag = take_number(cursor, 1);
	reader->has_ended = tag == TAG_NULL;
	if (tag != TAG_BEGIN)
		return reader->has_ended;
	take(cursor, 6); // the type's two tags and its version
	uint64_t oldest_reader = take_number(cursor, 4);
	size_t name_size = take_number(cursor, 4);
	if (oldest_reader > NEWEST_VERSION || name_size > MAX_NAME_SIZE)
		return false;
	struct cursor name = take(cursor, name_size);
	take(cursor, 1);
	size_t size = TRACE_FIELDS_SIZE;
	if (!equals(name, "Trace")) {
		size = take_number(cursor, 4);
		take(cursor, -(reader->offset + (cursor->at - start)) % 4);
	}
	if (size > MAX_BLOCK_SIZE)
		return false;
	struct cursor block = take(cursor, size);
	if (take_number(cursor, 1) != TAG_END)
		return cursor->overrun;
	if (equals(name, "Trace") && block.at[POINTER_SIZE_AT] == 4) {
		reader->unread_kind = "from a 32-bit process";
		return false;
	}
	if (equals(name, "StackBlock"))
		read_stacks(reader, block);
	bool are_definitions = equals(name, "MetadataBlock");
	if (are_definitions || equals(name, "EventBlock"))
		return read_events(reader, block, are_definitions);
	return true;
}

struct nettrace *nettrace_new(nettrace_sink *sink, void *context)
{
	struct nettrace *reader = g_new0(struct nettrace, 1);
	reader->sink = sink;
	reader->context = context;
	reader->kinds = g_hash_table_new_full(NULL, NULL, NULL, kind_free);
	reader->stacks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
	reader->pending = g_byte_array_new();
	return reader;
}

struct error *nettrace_feed(struct nettrace *reader, const void *data, size_t size)
{
	GByteArray *pending = g_byte_array_append(reader->pending, data, size);
	size_t used = 0;
	while (used < pending->len) {
		struct cursor cursor = cursor_over(pending->data + used, pending->len - used);
		if (reader->has_ended || !(reader->offset ? read_object(reader, &cursor)
							  : read_preamble(reader, &cursor)))
			return reader->unread_kind
				       ? error_hint(error_new(FAULT_MEASURE,
							      "the .NET event stream is %s, which "
							      "cannot be read",
							      reader->unread_kind),
						    "convert it with: dotnet-trace convert "
						    "--format speedscope FILE")
				       : error_new(FAULT_MEASURE,
						   "the .NET event stream is damaged, or of an "
						   "unknown "
						   "version, at byte %" G_GUINT64_FORMAT,
						   reader->offset);
		if (cursor.overrun)
			break;
		reader->offset += pending->len - used - cursor_left(&cursor);
		used = pending->len - cursor_left(&cursor);
	}
	if (used)
		g_byte_array_remove_range(pending, 0, used);
	return NULL;
}

bool nettrace_has_ended(const struct nettrace *reader)
{
	return reader->has_ended;
}

void nettrace_free(struct nettrace *reader)
{
	g_hash_table_unref(reader->kinds);
	g_hash_table_unref(reader->stacks);
	g_byte_array_unref(reader->pending);
	g_free(reader);
}

// Returns the field's type, or 0, and leaves the cursor at its value.
static uint32_t seek_field(const struct nettrace_event *event, const char *name,
			   struct cursor *cursor)
{
	// By System.TypeCode.
	static const uint8_t sizes[] = { 0, 0, 0, 4, 2, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 16, 8, 16 };
	*cursor = cursor_over(event->payload, event->size);
	for (guint i = 0; i < event->fields->len && !cursor->overrun; i++) {
		const struct field *field = &g_array_index(event->fields, struct field, i);
		if (!strcmp(field->name, name))
			return field->type;
		if (field->type == TYPE_STRING)
			g_free(nettrace_take_text(cursor));
		else if (field->type < G_N_ELEMENTS(sizes) && sizes[field->type])
			take(cursor, sizes[field->type]);
		else
			break;
	}
	return 0;
}

char *nettrace_text(const struct nettrace_event *event, const char *field)
{
	struct cursor cursor;
	if (seek_field(event, field, &cursor) != TYPE_STRING)
		return NULL;
	g_autofree char *text = nettrace_take_text(&cursor);
	return cursor.overrun ? NULL : g_steal_pointer(&text);
}

double nettrace_real(const struct nettrace_event *event, const char *field)
{
	struct cursor cursor;
	uint32_t type = seek_field(event, field, &cursor);
	if (type != TYPE_SINGLE && type != TYPE_DOUBLE)
		return NAN;
	union {
		uint64_t bits;
		float single;
		double wide;
	} value = { take_number(&cursor, type == TYPE_SINGLE ? sizeof(float) : sizeof(double)) };
	if (cursor.overrun)
		return NAN;
	return type == TYPE_SINGLE ? value.single : value.wide;
}
