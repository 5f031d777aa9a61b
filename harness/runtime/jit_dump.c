#include "runtime/jit_dump.h"

#include "base/file.h"
#include "base/index.h"
#include "runtime/jit_dump_format.h"

#include <stdbool.h>
#include <string.h>

struct parser {
	GArray *codes;
	GHashTable *positions; // an address -> 1 + the position of the latest code to start there
	const char *lines;
	size_t lines_size;
};

static void add(struct parser *parser, uint64_t address, uint64_t size, struct jit_code code)
{
	if (!*code.name || address + size <= address)
		return;
	code.span = (struct span){ address, address + size, 0 };
	code.until_ns = UINT64_MAX;
	code.order = parser->codes->len;
	g_array_append_val(parser->codes, code);
	g_hash_table_insert(parser->positions, GSIZE_TO_POINTER(address),
			    GUINT_TO_POINTER(parser->codes->len));
}

static void take_load(struct parser *parser, const char *body, size_t size, uint64_t time_ns)
{
	struct jit_load load;
	if (size <= sizeof load || !memchr(body + sizeof load, '\0', size - sizeof load))
		return;
	memcpy(&load, body, sizeof load);
	struct jit_code code = { .name = body + sizeof load,
				 .from_ns = time_ns,
				 .lines = g_steal_pointer(&parser->lines),
				 .lines_size = parser->lines_size };
	const char *bytes = strchr(code.name, '\0') + 1;
	if (load.size <= (size_t)(body + size - bytes))
		code.bytes = (const uint8_t *)bytes;
	add(parser, load.address, load.size, code);
}

static void take_move(struct parser *parser, const char *body, size_t size, uint64_t time_ns)
{
	struct jit_move move;
	if (size < sizeof move)
		return;
	memcpy(&move, body, sizeof move);
	void *key = GSIZE_TO_POINTER(move.old_address);
	guint position = GPOINTER_TO_UINT(g_hash_table_lookup(parser->positions, key));
	if (!position)
		return;
	g_hash_table_remove(parser->positions, key);
	struct jit_code *old = &g_array_index(parser->codes, struct jit_code, position - 1);
	if (time_ns)
		old->until_ns = time_ns;
	add(parser, move.new_address, move.size,
	    (struct jit_code){ .name = old->name, .from_ns = time_ns });
}

void jit_dump_parse(const char *data, size_t size, GArray *codes)
{
	struct jit_file_header file;
	if (size < sizeof file)
		return;
	memcpy(&file, data, sizeof file);
	if (file.magic != JIT_DUMP_MAGIC || file.size < sizeof file)
		return;

	g_autoptr(GHashTable) positions = g_hash_table_new(index_hash_word, NULL);
	struct parser parser = { .codes = codes, .positions = positions };
	struct jit_record_header record;
	for (size_t at = file.size; at + sizeof record <= size; at += record.size) {
		memcpy(&record, data + at, sizeof record);
		if (record.size < sizeof record)
			return;
		// A last record that lacks only some of its code still has its name.
		size_t body_size = MIN(record.size, size - at) - sizeof record;
		// The CPU's own counter cannot be set against the samples' clock.
		uint64_t time_ns = file.flags & JIT_DUMP_CPU_TIMESTAMPS ? 0 : record.time_ns;
		const char *body = data + at + sizeof record;
		if (record.type == JIT_RECORD_LOAD) {
			take_load(&parser, body, body_size, time_ns);
		} else if (record.type == JIT_RECORD_MOVE) {
			take_move(&parser, body, body_size, time_ns);
		} else if (record.type == JIT_RECORD_LINES) {
			parser.lines = body;
			parser.lines_size = body_size;
		}
	}
}

struct error *jit_dump_read(const char *folder, pid_t pid, char **data, GArray *codes)
{
	g_autofree char *path = g_strdup_printf("%s/jit-%d.dump", folder, pid);
	size_t size = 0;
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		TRY(file_read(path, JIT_LARGEST_FILE, data, &size));
	jit_dump_parse(*data, size, codes);
	return NULL;
}
