#include "libraries.h"

#include <glib.h>
#include <jansson.h>
#include <lauxlib.h>
#include <lualib.h>
#include <math.h>
#include <regex.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#define KEEP(value) __asm__ __volatile__("" : : "g"(value) : "memory")
#define PERIOD 65536

static char *text;
static void *packed, *output;
static size_t room, packed_size;

const char *make_text(int size)
{
	static const char *const words[] = { "request", "user",	 "error", "cache",
					     "the",	"order", "of",	  "timeout" };
	room = 2 * (size_t)size + 1024;
	text = g_realloc(text, room);
	packed = g_realloc(packed, room);
	output = g_realloc(output, room);
	unsigned state = 1;
	for (int at = 0; at < MIN(size, PERIOD);) {
		state = state * 1664525 + 1013904223;
		at += state >> 30 ? sprintf(text + at, "%s ", words[state >> 20 & 7])
				  : sprintf(text + at, "%u ", state >> 16);
	}
	for (int at = PERIOD; at < size; at += PERIOD)
		memcpy(text + at, text, MIN(PERIOD, size - at));
	text[size] = '\0';
	return text;
}

static void copy(int size)
{
	KEEP(memcpy(output, text, size));
}

static void search(G_GNUC_UNUSED int size)
{
	KEEP(strstr(text, "timeout error 404"));
}

static void allocate(int size)
{
	void **blocks = output;
	for (int i = 0; i < size / 64; i++)
		KEEP(blocks[i] = malloc(16 + i * 37 % 400));
	for (int i = 0; i < size / 64; i++)
		free(blocks[i]);
}

static void print_and_parse(int size)
{
	for (int i = 0; i < size; i++) {
		char number[32];
		snprintf(number, sizeof number, "%.9g", i * 1.37 + 0.1);
		KEEP(strtod(number, NULL));
	}
}

static int compare_bytes(const void *left, const void *right)
{
	return *(const char *)left - *(const char *)right;
}

static void sort_bytes(int size)
{
	qsort(memcpy(output, text, size), size, 1, compare_bytes);
}

static void call_libm(int size)
{
	for (int i = 1; i <= size; i++)
		KEEP(sin(i) + log(i) + pow(i, 0.3));
}

static regex_t pattern;

static void compile_pattern(G_GNUC_UNUSED int size)
{
	regfree(&pattern);
	g_assert(!regcomp(&pattern, "(error|timeout) [0-9]{6}", REG_EXTENDED | REG_NOSUB));
}

static void match_pattern(G_GNUC_UNUSED int size)
{
	KEEP(regexec(&pattern, text, 0, NULL, 0));
}

static void zlib_crc(int size)
{
	KEEP(crc32(0, (void *)text, size));
}

static void zlib_pack(int size)
{
	packed_size = room;
	g_assert(compress(packed, &packed_size, (void *)text, size) == Z_OK);
}

static void zlib_unpack(int size)
{
	uLongf length = size;
	g_assert(uncompress(output, &length, packed, packed_size) == Z_OK);
}

static void zstd_pack(int size)
{
	packed_size = ZSTD_compress(packed, room, text, size, 3);
	g_assert(!ZSTD_isError(packed_size));
}

static void zstd_unpack(int size)
{
	g_assert(ZSTD_decompress(output, room, packed, packed_size) == (size_t)size);
}

static sqlite3 *database;

static void execute(const char *statements)
{
	g_assert(!sqlite3_exec(database, statements, NULL, NULL, NULL));
}

static void fill_database(int size)
{
	sqlite3_close(database);
	g_assert(!sqlite3_open(":memory:", &database));
	g_autofree char *statements = g_strdup_printf(
		"create table orders (id integer primary key, user, price);"
		"with recursive n(i) as (select 1 union all select i + 1 from n where i < %d)"
		"insert into orders select i, 'user' || (i * 7919 %% 100), i %% 97 from n",
		size);
	execute(statements);
}

static void select_one(int size)
{
	static unsigned turn;
	char query[64];
	snprintf(query, sizeof query, "select * from orders where id = %u", turn++ * 7919 % size);
	execute(query);
}

static void select_groups(G_GNUC_UNUSED int size)
{
	execute("select user, sum(price) from orders group by user order by 2");
}

static void update_rows(G_GNUC_UNUSED int size)
{
	execute("begin; update orders set price = price + 1; rollback");
}

static void count_words(G_GNUC_UNUSED int size)
{
	g_auto(GStrv) words = g_strsplit(text, " ", 0);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	for (char **word = words; *word; word++)
		g_hash_table_add(seen, *word);
}

static void hash_text(int size)
{
	g_free(g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, size));
}

static void encode_text(int size)
{
	g_free(g_base64_encode((void *)text, size));
}

static json_t *document;
static char *document_text;

static void dump_json(G_GNUC_UNUSED int size)
{
	free(document_text);
	document_text = json_dumps(document, JSON_COMPACT);
}

static void make_json(int size)
{
	json_decref(document);
	document = json_array();
	for (int id = 0; id < size; id++)
		json_array_append_new(document, json_pack("{si ss sf}", "id", id, "name",
							  "Some Person", "score", id * 0.25));
	dump_json(size);
}

static void load_json(G_GNUC_UNUSED int size)
{
	json_decref(json_loads(document_text, 0, NULL));
}

static lua_State *lua;

static void start_lua(G_GNUC_UNUSED int size)
{
	if (lua)
		lua_close(lua);
	lua = luaL_newstate();
	luaL_openlibs(lua);
	lua_pushstring(lua, text);
	lua_setglobal(lua, "text");
	g_assert(!luaL_dostring(lua, "function tables(n) local list = {} "
				     "for i = 1, n do list[i] = { id = i } end end "
				     "function gsub() text:gsub('%a+', string.upper) end"));
}

static void call_lua(const char *function, int size)
{
	lua_getglobal(lua, function);
	lua_pushinteger(lua, size);
	lua_call(lua, 1, 0);
}

static void lua_tables(int size)
{
	call_lua("tables", size);
}

static void lua_gsub(int size)
{
	call_lua("gsub", size);
}

const struct library_family library_families[] = {
	{ "memcpy", { 1024, 262144, 33554432 }, copy, NULL },
	{ "strstr", { 256, 16384, 4194304 }, search, NULL },
	{ "malloc", { 256, 16384, 1048576 }, allocate, NULL },
	{ "snprintf_strtod", { 1, 32, 1024 }, print_and_parse, NULL },
	{ "qsort", { 16, 512, 16384 }, sort_bytes, NULL },
	{ "libm", { 2, 128, 8192 }, call_libm, NULL },
	{ "regexec", { 64, 2048, 65536 }, match_pattern, compile_pattern },
	{ "zlib_crc32", { 64, 16384, 1048576 }, zlib_crc, NULL },
	{ "zlib_compress", { 256, 4096, 65536 }, zlib_pack, NULL },
	{ "zlib_uncompress", { 256, 4096, 65536 }, zlib_unpack, zlib_pack },
	{ "zstd_compress", { 256, 4096, 65536 }, zstd_pack, NULL },
	{ "zstd_decompress", { 256, 4096, 65536 }, zstd_unpack, zstd_pack },
	{ "sqlite_select", { 16, 1024, 32768 }, select_one, fill_database },
	{ "sqlite_group_by", { 16, 512, 8192 }, select_groups, fill_database },
	{ "sqlite_update", { 16, 512, 8192 }, update_rows, fill_database },
	{ "glib_hash_table", { 64, 4096, 262144 }, count_words, NULL },
	{ "glib_sha256", { 64, 4096, 262144 }, hash_text, NULL },
	{ "glib_base64", { 64, 4096, 1048576 }, encode_text, NULL },
	{ "jansson_dump", { 1, 32, 1024 }, dump_json, make_json },
	{ "jansson_load", { 1, 32, 1024 }, load_json, make_json },
	{ "lua_tables", { 4, 256, 16384 }, lua_tables, start_lua },
	{ "lua_gsub", { 64, 2048, 65536 }, lua_gsub, start_lua },
	{ 0 },
};
