#include "runtime/dotnet/pdb.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"

#define ZLIB_CONST
#include <zlib.h>

#define LARGEST_FILE (256 << 20)
#define LONGEST_PATH 4096
#define GUID_BYTES 16
#define METADATA_MAGIC 0x424A5342
#define TABLE_DOCUMENTS 0x30
#define TABLE_METHODS 0x31
#define DEBUG_CODEVIEW 2
#define DEBUG_EMBEDDED 17
#define DEBUG_ENTRY_BYTES 28
#define SECTION_BYTES 40

struct pdb {
	GBytes *bytes;
	struct cursor blobs, documents, methods;
	size_t blob_width, document_width, document_bytes;
	GHashTable *points; // by token
};

// The bytes from an offset on, or none.
static struct cursor from(struct cursor whole, uint64_t offset)
{
	take_items(&whole, offset, 1);
	return whole.overrun ? (struct cursor){ whole.end, whole.end, true } : whole;
}

static struct cursor first(struct cursor cursor, uint64_t size)
{
	return cursor_over(cursor.at, MIN(size, cursor_left(&cursor)));
}

static uint32_t take_sized(struct cursor *cursor, size_t size)
{
	uint32_t number = 0;
	take_into(cursor, &number, size);
	return number;
}

static uint32_t number_at(struct cursor whole, uint64_t offset, size_t size)
{
	struct cursor cursor = from(whole, offset);
	return take_sized(&cursor, size);
}

// Its first bits say whether it has one, two or four bytes. Sets `bits` to how many are its
// value's.
static uint32_t take_packed(struct cursor *cursor, unsigned *bits)
{
	uint32_t number = take_sized(cursor, 1);
	unsigned more = number < 0x80 ? 0 : number < 0xc0 ? 1 : 3;
	*bits = more == 0 ? 7 : more == 1 ? 14 : 29;
	while (more--)
		number = number << 8 | take_sized(cursor, 1);
	return number & ((1U << *bits) - 1);
}

static uint32_t take_unsigned(struct cursor *cursor)
{
	unsigned bits;
	return take_packed(cursor, &bits);
}

// Its sign is rotated into its lowest bit. The result wraps round, as its sums may.
static uint32_t take_signed(struct cursor *cursor)
{
	unsigned bits;
	uint32_t number = take_packed(cursor, &bits);
	return (number >> 1) - (number & 1 ? 1U << (bits - 1) : 0);
}

static struct cursor blob_at(const struct pdb *pdb, uint32_t offset)
{
	struct cursor cursor = from(pdb->blobs, offset);
	uint32_t size = take_unsigned(&cursor);
	return first(cursor, size);
}

static struct cursor stream_named(struct cursor whole, const char *wanted)
{
	struct cursor cursor = from(whole, 16ULL + number_at(whole, 12, 4) + 2);
	for (uint32_t count = take_sized(&cursor, 2); count && !cursor.overrun; count--) {
		uint32_t offset = take32(&cursor), size = take32(&cursor);
		const char *name = take_text(&cursor);
		if (!cursor.overrun && !strcmp(name, wanted))
			return first(from(whole, offset), size);
		take_items(&cursor, cursor.overrun ? 0 : strlen(name) / 4 + 1, 4);
	}
	return first(whole, 0);
}

// Takes the bytes. The two tables that are needed come first in a PDB.
static struct pdb *parse(GBytes *bytes, const uint8_t *guid)
{
	g_autoptr(GBytes) owned = bytes;
	gsize size = 0;
	const void *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
	if (!size)
		return NULL;
	struct cursor whole = cursor_over(data, size), id = stream_named(whole, "#Pdb");
	struct cursor tables = stream_named(whole, "#~"), counts = from(tables, 8);
	uint64_t present = take64(&counts);
	if (number_at(whole, 0, 4) != METADATA_MAGIC || cursor_left(&id) < GUID_BYTES ||
	    (guid && memcmp(id.at, guid, GUID_BYTES) != 0) ||
	    (present & ((4ULL << TABLE_DOCUMENTS) - 1)) !=
		    (1ULL << TABLE_DOCUMENTS | 1ULL << TABLE_METHODS))
		return NULL;
	uint64_t documents = number_at(tables, 24, 4), methods = number_at(tables, 28, 4);
	uint32_t wide_heaps = number_at(tables, 6, 1);
	struct pdb *pdb = g_new0(struct pdb, 1);
	pdb->bytes = g_steal_pointer(&owned);
	pdb->blobs = stream_named(whole, "#Blob");
	pdb->blob_width = wide_heaps & 4 ? 4 : 2;
	pdb->document_width = documents >> 16 ? 4 : 2;
	pdb->document_bytes = 2 * pdb->blob_width + (wide_heaps & 2 ? 8 : 4);
	struct cursor rows = from(tables, 24 + 4ULL * __builtin_popcountll(present));
	pdb->documents = first(rows, documents * pdb->document_bytes);
	pdb->methods = first(from(rows, documents * pdb->document_bytes),
			     methods * (pdb->document_width + pdb->blob_width));
	pdb->points = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	return pdb;
}

static GBytes *read_bytes(const char *path)
{
	char *data;
	size_t size;
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return NULL;
	SCOPED(error) struct error *unread = file_read(path, LARGEST_FILE, &data, &size);
	return unread ? NULL : g_bytes_new_take(data, size);
}

static GBytes *inflate_embedded(struct cursor entry)
{
	uint32_t size = number_at(entry, 4, 4);
	struct cursor packed = from(entry, 8);
	z_stream stream = { .next_in = packed.at, .avail_in = cursor_left(&packed) };
	if (size > LARGEST_FILE || inflateInit2(&stream, -MAX_WBITS) != Z_OK)
		return NULL;
	void *data = stream.next_out = g_malloc(size);
	stream.avail_out = size;
	inflate(&stream, Z_FINISH);
	inflateEnd(&stream);
	return g_bytes_new_take(data, size - stream.avail_out);
}

// The data of the PE file's first debug entry of a type.
static struct cursor debug_entry(struct cursor file, uint32_t type)
{
	struct cursor header = from(file, number_at(file, 0x3c, 4)), optional = from(header, 24);
	struct cursor directory =
		from(optional, (number_at(optional, 0, 2) == 0x20b ? 112 : 96) + 6 * 8);
	uint32_t address = take32(&directory), size = take32(&directory);
	struct cursor entries = first(file, 0), section = from(optional, number_at(header, 20, 2));
	for (uint32_t count = number_at(header, 6, 2); count--;
	     section = from(section, SECTION_BYTES)) {
		uint32_t inside = address - number_at(section, 12, 4);
		if (inside < number_at(section, 16, 4))
			entries = first(from(file, (uint64_t)number_at(section, 20, 4) + inside),
					size);
	}
	for (; cursor_left(&entries); entries = from(entries, DEBUG_ENTRY_BYTES))
		if (number_at(entries, 12, 4) == type)
			return first(from(file, number_at(entries, 24, 4)),
				     number_at(entries, 16, 4));
	return first(file, 0);
}

struct pdb *pdb_open(const char *assembly_path)
{
	g_autoptr(GMappedFile) mapped = g_file_test(assembly_path, G_FILE_TEST_IS_REGULAR)
						? g_mapped_file_new(assembly_path, FALSE, NULL)
						: NULL;
	if (!mapped || !g_mapped_file_get_length(mapped))
		return NULL;
	struct cursor file =
		cursor_over(g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped));
	struct cursor embedded = debug_entry(file, DEBUG_EMBEDDED);
	if (cursor_left(&embedded))
		return parse(inflate_embedded(embedded), NULL);

	// A precompiled assembly lists its native symbols too, but after these.
	struct cursor entry = from(debug_entry(file, DEBUG_CODEVIEW), 4);
	const uint8_t *guid = take_items(&entry, 1, GUID_BYTES);
	take32(&entry);
	const char *written_to = take_text(&entry);
	if (entry.overrun)
		return NULL;
	const char *dot = strrchr(assembly_path, '.') ?: strchr(assembly_path, '\0');
	g_autofree char *beside =
		g_strdup_printf("%.*s.pdb", (int)(dot - assembly_path), assembly_path);
	return parse(read_bytes(beside), guid) ?: parse(read_bytes(written_to), guid);
}

void pdb_close(struct pdb *pdb)
{
	if (!pdb)
		return;
	g_hash_table_unref(pdb->points);
	g_bytes_unref(pdb->bytes);
	g_free(pdb);
}

// A separator, and then the parts that it joins.
static const char *document_name(const struct pdb *pdb, uint32_t row)
{
	struct cursor name =
		blob_at(pdb, number_at(pdb->documents, (row - 1ULL) * pdb->document_bytes,
				       pdb->blob_width));
	char separator = (char)take_sized(&name, 1);
	g_autoptr(GString) path = g_string_new(NULL);
	for (int parts = 0; cursor_left(&name) && !name.overrun && path->len < LONGEST_PATH;
	     parts++) {
		struct cursor part = first(blob_at(pdb, take_unsigned(&name)), LONGEST_PATH);
		if (parts && separator)
			g_string_append_c(path, separator == '\\' ? '/' : separator);
		g_string_append_len(path, (const char *)part.at, (gssize)cursor_left(&part));
	}
	return row && *path->str ? text_intern(path->str) : NULL;
}

// Hidden points are left out, so that the code which a compiler adds counts for the line before.
static void read_points(const struct pdb *pdb, uint32_t row, GArray *points)
{
	struct cursor method =
		from(pdb->methods, (row - 1ULL) * (pdb->document_width + pdb->blob_width));
	uint32_t document = take_sized(&method, pdb->document_width);
	struct cursor blob = blob_at(pdb, take_sized(&method, pdb->blob_width));
	take_unsigned(&blob); // its locals
	struct sequence_point point = { .file = document_name(pdb,
							      document ?: take_unsigned(&blob)) };
	for (bool is_first = true; cursor_left(&blob) && !blob.overrun; is_first = false) {
		uint32_t step = take_unsigned(&blob);
		if (!step && !is_first) {
			point.file = document_name(pdb, take_unsigned(&blob));
			continue;
		}
		point.il_offset += step;
		uint32_t lines = take_unsigned(&blob), columns = take_unsigned(&blob);
		if (!lines && !columns)
			continue;
		point.line += points->len ? take_signed(&blob) : take_unsigned(&blob);
		take_unsigned(&blob); // its column
		g_array_append_val(points, point);
	}
}

const GArray *pdb_sequence_points(struct pdb *pdb, uint32_t token)
{
	GArray *points = g_hash_table_lookup(pdb->points, GUINT_TO_POINTER(token));
	if (points)
		return points;
	points = g_array_new(FALSE, FALSE, sizeof(struct sequence_point));
	if (token & 0xffffff)
		read_points(pdb, token & 0xffffff, points);
	g_hash_table_insert(pdb->points, GUINT_TO_POINTER(token), points);
	return points;
}
