// A Lua error skips cleanup attributes. That is harmless here: the process is about to end.
#include "bench/project/script_host.h"

#include "base/file.h"
#include "base/text.h"
#include "bench/project/repeated_keys.h"
#include "config/source.h"
#include "model/case.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <lauxlib.h>
#include <string.h>

// Finding a level takes time in proportion to its depth.
#define DEEPEST_LEVEL 4000
#define MOST_SOURCE_BYTES (64 << 20)

// What `write` has been given. As strings, a large project's records would keep Lua's string table
// and its collector busy.
static struct {
	char *bytes;
	size_t size, room;
} written;

bool script_host_place(lua_State *lua, char place[SCRIPT_PLACE_SIZE])
{
	lua_Debug frame;
	for (int level = 0; level < DEEPEST_LEVEL && lua_getstack(lua, level, &frame); level++) {
		lua_getinfo(lua, "Sl", &frame);
		if (frame.source[0] == '@') {
			snprintf(place, SCRIPT_PLACE_SIZE, "%s:%d", frame.source + 1,
				 frame.currentline);
			return true;
		}
	}
	return false;
}

// Pushes nil for NULL.
static int push_and_free(lua_State *lua, char *text)
{
	lua_pushstring(lua, text);
	g_free(text);
	return 1;
}

static int host_place(lua_State *lua)
{
	char place[SCRIPT_PLACE_SIZE];
	lua_pushstring(lua, script_host_place(lua, place) ? place : NULL);
	return 1;
}

static int host_read(lua_State *lua)
{
	char *text = NULL;
	struct error *err = file_read_text(luaL_checkstring(lua, 1), MOST_SOURCE_BYTES, &text);
	if (!err)
		return push_and_free(lua, text);
	lua_pushfstring(lua, err->hint ? "%s\nhint: %s" : "%s", err->message, err->hint);
	error_free(err);
	return lua_error(lua);
}

static int host_real_path(lua_State *lua)
{
	return push_and_free(lua, realpath(luaL_checkstring(lua, 1), NULL));
}

static int host_scenario_files(lua_State *lua)
{
	g_auto(GStrv) names = source_scenario_files(luaL_checkstring(lua, 1));
	return push_and_free(lua, g_strjoinv("/", names));
}

static int host_enter(lua_State *lua)
{
	const char *folder = luaL_checkstring(lua, 1);
	return chdir(folder) ? luaL_error(lua, "cannot enter %s", folder) : 0;
}

static int host_mute(lua_State *lua)
{
	SCOPED(fd) int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
	fflush(stdout);
	dup2(lua_toboolean(lua, 1) ? nowhere : STDERR_FILENO, STDOUT_FILENO);
	return 0;
}

static int host_matches(lua_State *lua)
{
	const char *pattern = luaL_checkstring(lua, 1), *name = luaL_checkstring(lua, 2);
	lua_pushboolean(lua, !strcmp(pattern, name) || !fnmatch(pattern, name, 0));
	return 1;
}

static int host_nearest(lua_State *lua)
{
	const char *typed = luaL_checkstring(lua, 1);
	size_t count = luaL_len(lua, 2);
	g_autofree const char **names = g_new(const char *, count);
	for (size_t i = 0; i < count; i++) {
		lua_geti(lua, 2, i + 1);
		names[i] = lua_tostring(lua, -1);
		lua_pop(lua, 1);
	}
	lua_pushstring(lua, text_nearest(typed, names, count));
	return 1;
}

static int host_printable(lua_State *lua)
{
	return push_and_free(lua, text_printable(luaL_checkstring(lua, 1)));
}

static int host_is_plain(lua_State *lua)
{
	size_t size = 0, plain = 0;
	const char *text = lua_type(lua, 1) == LUA_TSTRING ? lua_tolstring(lua, 1, &size) : "";
	while (g_ascii_isprint(text[plain]))
		plain++;
	lua_pushboolean(lua, size && plain == size);
	return 1;
}

static int host_warn_of_repeated_keys(lua_State *lua)
{
	repeated_keys_report(luaL_checkstring(lua, 1), luaL_checkstring(lua, 2), stdout);
	return 0;
}

static bool write_field(lua_State *lua, const char *text, size_t size)
{
	if (written.room - written.size <= size) {
		// Through Lua's allocator, so that its limit on memory holds.
		void *context;
		lua_Alloc allocate = lua_getallocf(lua, &context);
		size_t room = written.size + written.size / 2 + size + 1;
		written.bytes = allocate(context, written.bytes, written.room, room);
		written.room = room;
	}
	if (!written.bytes)
		return false;
	memcpy(written.bytes + written.size, text, size + 1);
	written.size += size + 1;
	return true;
}

static int host_write(lua_State *lua)
{
	for (int i = 1, count = lua_gettop(lua); i <= count; i++) {
		char digits[24];
		size_t size = 0;
		const char *text = digits;
		if (lua_isinteger(lua, i))
			size = snprintf(digits, sizeof digits, LUA_INTEGER_FMT,
					lua_tointeger(lua, i));
		else
			text = luaL_checklstring(lua, i, &size);
		if (!write_field(lua, text, size))
			return luaL_error(lua, "not enough memory");
	}
	return 0;
}

static int host_written(lua_State *lua)
{
	lua_pushlstring(lua, written.bytes, written.size);
	return 1;
}

int script_host_open(lua_State *lua)
{
	static const luaL_Reg functions[] = {
		{ "enter", host_enter },
		{ "is_plain", host_is_plain },
		{ "matches", host_matches },
		{ "mute", host_mute },
		{ "nearest", host_nearest },
		{ "place", host_place },
		{ "printable", host_printable },
		{ "read", host_read },
		{ "real_path", host_real_path },
		{ "scenario_files", host_scenario_files },
		{ "warn_of_repeated_keys", host_warn_of_repeated_keys },
		{ "write", host_write },
		{ "written", host_written },
		{ 0 },
	};
	luaL_newlib(lua, functions);
	for (int i = 0; i < RUNTIME_COUNT; i++)
		lua_pushfstring(lua, "%s ", runtime_names[i]);
	lua_concat(lua, RUNTIME_COUNT);
	lua_setfield(lua, -2, "runtimes");
	return 1;
}
