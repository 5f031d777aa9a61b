// Lua's interpreter, whose speed depends on where the linker puts its parts. With -DEXTRA=6, the
// script runs a second time in 6 of every 100 iterations.
#include <hot_path.h>

#include <lauxlib.h>
#include <lualib.h>

#ifndef EXTRA
#define EXTRA 0
#endif

HP_OPERATION(lua, context)
{
	lua_State *lua = luaL_newstate();
	luaL_openlibs(lua);
	luaL_loadstring(lua, "local text, sum = 'the quick brown fox', 0\n"
			     "for i = 1, 40 do\n"
			     "  sum = sum + text:byte(i % 19 + 1) + #text:sub(i % 7)\n"
			     "  sum = sum + (text:find('o', i % 9, true) or 0) + math.max(i, 20)\n"
			     "end");
	int owed = 0;
	HP_MEASURE(context) {
		for (owed += 100 + EXTRA; owed >= 100; owed -= 100) {
			lua_pushvalue(lua, -1);
			lua_call(lua, 0, 0);
		}
	}
	lua_close(lua);
}

HP_MAIN()
