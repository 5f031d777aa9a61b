#include "trace/symbols/jit_dump.h"

#include "base/index.h"

#include <stdbool.h>
#include <string.h>

#define MAGIC 0x4A695444
#define FLAG_CPU_TIMESTAMPS 1

struct file_header {
	uint32_t magic, version, size, machine, unused, pid;
	uint64_t time_ns, flags;
};

enum {
	RECORD_LOAD,
	RECORD_MOVE,
};

struct record_header {
	uint32_t type, size;
	uint64_t time_ns;
};

// The name and the code follow.
struct load {
	uint32_t pid, tid;
	uint64_t mapped_at, address, size, index;
};

struct move {
	uint32_t pid, tid;
	uint64_t mapped_at, old_address, new_address, size, index;
};

struct parser {
	GArray *codes;
	GHashTable *positions; // an address -> 1 + the position of the latest code to start there
};

static void add(struct parser *parser, uint64_t address, uint64_t size, const char *name,
		uint64_t time_ns)
{
	if (!*name || address + size <= address)
		return;
	struct jit_code code = {
		{ address, address + size, 0 }, name, time_ns, UINT64_MAX, parser->codes->len
	};
	g_array_append_val(parser->codes, code);
	g_hash_table_insert(parser->positions, GSIZE_TO_POINTER(address),
			    GUINT_TO_POINTER(parser->codes->len));
}

static void take_load(struct parser *parser, const char *body, size_t size, uint64_t time_ns)
{
	struct load load;
	if (size <= sizeof load || !memchr(body + sizeof load, '\0', size - sizeof load))
		return;
	memcpy(&load, body, sizeof load);
	add(parser, load.address, load.size, body + sizeof load, time_ns);
}

static void take_move(struct parser *parser, const char *body, size_t size, uint64_t time_ns)
{
	struct move move;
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
	add(parser, move.new_address, move.size, old->name, time_ns);
}

void jit_dump_parse(const char *data, size_t size, GArray *codes)
{
	struct file_header file;
	if (size < sizeof file)
		return;
	memcpy(&file, data, sizeof file);
	if (file.magic != MAGIC || file.size < sizeof file)
		return;

	g_autoptr(GHashTable) positions = g_hash_table_new(index_hash_word, NULL);
	struct parser parser = { codes, positions };
	struct record_header record;
	for (size_t at = file.size; at + sizeof record <= size; at += record.size) {
		memcpy(&record, data + at, sizeof record);
		if (record.size < sizeof record)
			return;
		// A last record that lacks only some of its code still has its name.
		size_t body_size = MIN(record.size, size - at) - sizeof record;
		// The CPU's own counter cannot be set against the samples' clock.
		uint64_t time_ns = file.flags & FLAG_CPU_TIMESTAMPS ? 0 : record.time_ns;
		if (record.type == RECORD_LOAD)
			take_load(&parser, data + at + sizeof record, body_size, time_ns);
		else if (record.type == RECORD_MOVE)
			take_move(&parser, data + at + sizeof record, body_size, time_ns);
	}
}
