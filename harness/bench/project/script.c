#include "bench/project/script.h"

#include "base/clock.h"
#include "base/quantity.h"
#include "bench/project/script_host.h"

#include <lauxlib.h>
#include <locale.h>
#include <lualib.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/time.h>

#define MOST_MEMORY (1UL << 30)
// Above Lua's largest stack, so a request of this size never comes while the stack is moving.
#define LARGE_BLOCK (64UL << 20)
// Collecting, and then refilling the scattered holes, took a quarter of the time to load a large
// project. So a small heap may grow tenfold between collections, and a large one twofold, as usual.
#define SMALL_HEAP (32UL << 20)
#define SMALL_HEAP_PAUSE 1000
#define USUAL_PAUSE 200
#define HOOK_WAIT_NS (50 * NS_PER_MS)

static const struct {
	const char *name;
	const char *source;
} modules[] = {
#include "lua_modules.h"
};

// Global, because a signal handler needs it. The process serves one request.
static struct {
	lua_State *lua;
	int reply_fd;
	size_t memory;
	bool has_grown;
	char too_slow[256], too_large[256];
	const char *volatile stopping; // one of those two
} script;

static void send_all(const void *data, size_t size)
{
	for (const char *at = data; size;) {
		ssize_t sent = write(script.reply_fd, at, size);
		if (sent < 0)
			_exit(1);
		at += sent;
		size -= sent;
	}
}

static void alarm_after(uint64_t ns)
{
	uint64_t us = (ns + 999) / 1000;
	struct itimerval timer = { .it_value = { us / G_USEC_PER_SEC, us % G_USEC_PER_SEC } };
	setitimer(ITIMER_REAL, &timer, NULL);
}

static G_GNUC_NORETURN void reply(bool succeeded, const char *const *strings, const size_t *sizes,
				  size_t count)
{
	alarm_after(0);
	struct script_reply header = { .succeeded = succeeded, .count = count };
	memcpy(header.sizes, sizes, count * sizeof *sizes);
	send_all(&header, sizeof header);
	for (size_t i = 0; i < count; i++)
		send_all(strings[i], sizes[i]);
	_exit(0);
}

// Ends the process rather than raise an error, which pcall could swallow.
static G_GNUC_NORETURN void stop_now(void)
{
	char place[SCRIPT_PLACE_SIZE], message[SCRIPT_PLACE_SIZE + sizeof script.too_slow + 2];
	bool placed = script_host_place(script.lua, place);
	char *end = stpcpy(stpcpy(stpcpy(message, placed ? place : "scenarios"), ": "),
			   script.stopping);
	reply(false, (const char *[]){ message }, (size_t[]){ end - message }, 1);
}

static void stop_in_hook(G_GNUC_UNUSED lua_State *lua, G_GNUC_UNUSED lua_Debug *event)
{
	stop_now();
}

// A hook sees the exact line. If none runs soon, the main thread is inside one long call (a
// pattern, a coroutine, a read), and its stack is still enough to look at from the handler.
static void stop_soon(const char *reason)
{
	script.stopping = reason;
	lua_sethook(script.lua, stop_in_hook, LUA_MASKCOUNT, 1);
	alarm_after(HOOK_WAIT_NS);
}

static void on_alarm(G_GNUC_UNUSED int number)
{
	if (script.stopping)
		stop_now();
	stop_soon(script.too_slow);
}

static void *allocate(G_GNUC_UNUSED void *context, void *block, size_t old_size, size_t size)
{
	script.memory += size - (block ? old_size : 0);
	if (!size) {
		free(block);
		return NULL;
	}
	// This only stores a number, so it is safe here. Inside a finalizer it is refused.
	if (script.memory > SMALL_HEAP && !script.has_grown)
		script.has_grown = lua_gc(script.lua, LUA_GCSETPAUSE, USUAL_PAUSE) >= 0;
	if (script.memory > MOST_MEMORY && !script.stopping)
		stop_soon(script.too_large);
	if (script.stopping && size > LARGE_BLOCK)
		stop_now();
	void *moved = realloc(block, size);
	if (!moved)
		script.memory -= size - (block ? old_size : 0);
	return moved;
}

static int call_main(lua_State *lua)
{
	const GPtrArray *request = lua_touserdata(lua, 1);
	luaL_openlibs(lua);
	luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
	for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
		const char *source = modules[i].source;
		if (luaL_loadbufferx(lua, source, strlen(source), "=(built in)", "t"))
			lua_error(lua);
		lua_setfield(lua, -2, modules[i].name);
	}
	luaL_requiref(lua, "host", script_host_open, false);
	lua_settop(lua, 0);

	lua_getglobal(lua, "require");
	lua_pushliteral(lua, "language.main");
	lua_call(lua, 1, 1);
	luaL_checkstack(lua, request->len, "too many parameters");
	for (guint i = 0; i < request->len; i++) {
		size_t size;
		const char *data = g_bytes_get_data(request->pdata[i], &size);
		lua_pushlstring(lua, data, size);
	}
	lua_call(lua, request->len, LUA_MULTRET);
	return lua_gettop(lua);
}

void script_run(const GPtrArray *request, uint64_t timeout_ns, int reply_fd)
{
	// Lua compares strings and prints numbers by the locale.
	setlocale(LC_ALL, "C");
	script.reply_fd = reply_fd;
	g_snprintf(script.too_slow, sizeof script.too_slow,
		   "still running after the limit of %s\nhint: look for a loop or a pattern that "
		   "never ends, or raise lua_timeout under [project] in hot-path.ini",
		   quantity_duration(timeout_ns).text);
	g_snprintf(
		script.too_large, sizeof script.too_large,
		"Lua needs more than its limit of %s of memory\nhint: look for a loop that never "
		"ends, or keep a large input in a file",
		quantity_size(MOST_MEMORY).text);
	lua_State *lua = script.lua = lua_newstate(allocate, NULL);
	if (!lua)
		_exit(1);
	lua_gc(lua, LUA_GCSETPAUSE, SMALL_HEAP_PAUSE);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
	alarm_after(timeout_ns);

	lua_pushcfunction(lua, call_main);
	lua_pushlightuserdata(lua, (void *)request);
	bool returned = lua_pcall(lua, 1, LUA_MULTRET, 0) == LUA_OK;
	fflush(stdout);

	const char *strings[SCRIPT_MOST_STRINGS] = { 0 };
	size_t sizes[SCRIPT_MOST_STRINGS] = { 0 }, count = 0;
	for (int at = returned ? 2 : 1; at <= lua_gettop(lua) && count < SCRIPT_MOST_STRINGS;
	     at++) {
		strings[count] = lua_tolstring(lua, at, &sizes[count]);
		count++;
	}
	reply(returned && lua_toboolean(lua, 1), strings, sizes, count);
}
