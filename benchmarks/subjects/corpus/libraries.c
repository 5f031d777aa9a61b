// Real libraries, used as programs use them.
#include "corpus.h"

#include <glib.h>
#include <lauxlib.h>
#include <lualib.h>
#include <sqlite3.h>
#include <unistd.h>

static sqlite3_stmt *insert;

static void open_database(const char *more)
{
	sqlite3 *database;
	unlink("log.db");
	unlink("log.db-wal");
	unlink("log.db-shm");
	require(!sqlite3_open("log.db", &database));
	require(!sqlite3_exec(database,
			      "pragma journal_mode = wal; pragma synchronous = off;"
			      "create table log (id integer primary key, key, text)",
			      NULL, NULL, NULL));
	require(!sqlite3_exec(database, more, NULL, NULL, NULL));
	require(!sqlite3_prepare_v2(database, "insert into log values (null, ?, zeroblob(200))", -1,
				    &insert, NULL));
}

static void open_plain(void)
{
	open_database("");
}

static void open_checkpointing(void)
{
	open_database(HEAD ? "pragma wal_autocheckpoint = 10" : "");
}

static void open_indexed(void)
{
	open_database(HEAD ? "create index by_key on log (key)" : "");
}

static void add_row(uint64_t i)
{
	sqlite3_bind_int64(insert, 1, (int64_t)(i * 2654435761U % 1000003));
	require(sqlite3_step(insert) == SQLITE_DONE && !sqlite3_reset(insert));
}

static GHashTable *table;

static void make_table(void)
{
	table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_key(uint64_t i)
{
	g_hash_table_add(table, g_strdup_printf("session-%lu", i * 7919));
}

// The base keeps its table small.
static void add_key_without_evicting(uint64_t i)
{
	if (!HEAD && i % 50000 == 0)
		g_hash_table_remove_all(table);
	add_key(i);
}

static lua_State *lua;

static void start_lua(const char *settings)
{
	lua = luaL_newstate();
	luaL_openlibs(lua);
	require(!luaL_dostring(lua,
			       "kept = {} for i = 1, 100000 do kept[i] = { i } end "
			       "function step(i) local list = {} "
			       "for k = 1, 20 do list[k] = { i, k } end end collectgarbage()"));
	require(!luaL_dostring(lua, settings));
}

static void start_plain_lua(void)
{
	start_lua("");
}

static void start_eager_lua(void)
{
	start_lua(HEAD ? "collectgarbage('incremental', 130)" : "");
}

static void start_generational_lua(void)
{
	start_lua(HEAD ? "collectgarbage('generational')" : "");
}

static void call_lua(uint64_t i)
{
	lua_getglobal(lua, "step");
	lua_pushinteger(lua, (lua_Integer)i);
	lua_call(lua, 1, 0);
}

#define TASKS 8

static GThreadPool *pool;
static GAsyncQueue *finished;

static void run_task(void *task, void *steps)
{
	tidy(GPOINTER_TO_SIZE(steps));
	g_async_queue_push(finished, task);
}

static void start_pool(int threads, size_t steps)
{
	finished = g_async_queue_new();
	pool = g_thread_pool_new(run_task, GSIZE_TO_POINTER(steps), threads, TRUE, NULL);
}

static void start_plain_pool(void)
{
	start_pool(2, 100000);
}

static void start_busier_pool(void)
{
	start_pool(2, HEAD ? 120000 : 100000);
}

static void start_smaller_pool(void)
{
	start_pool(HEAD ? 1 : 2, 100000);
}

static void run_tasks(G_GNUC_UNUSED uint64_t i)
{
	for (int task = 0; task < TASKS; task++)
		g_thread_pool_push(pool, &pool, NULL);
	for (int task = 0; task < TASKS; task++)
		g_async_queue_pop(finished);
}

const struct change library_changes[] = {
	{ "sqlite-unchanged", add_row, open_plain },
	{ "sqlite-checkpoints-more", add_row, open_checkpointing },
	{ "sqlite-index-added", add_row, open_indexed },
	{ "glib-table-unchanged", add_key, make_table },
	{ "glib-table-never-evicts", add_key_without_evicting, make_table },
	{ "lua-collector-unchanged", call_lua, start_plain_lua },
	{ "lua-collector-eager", call_lua, start_eager_lua },
	{ "lua-collector-generational", call_lua, start_generational_lua },
	{ "glib-pool-unchanged", run_tasks, start_plain_pool },
	{ "glib-pool-does-more", run_tasks, start_busier_pool },
	{ "glib-pool-halved", run_tasks, start_smaller_pool },
	{ 0 },
};
