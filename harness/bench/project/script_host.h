// The `host` module: what the scenario language needs and Lua's own library lacks.
// lua/meta/host.lua describes each function.
#pragma once

#include <lua.h>
#include <stdbool.h>

#define SCRIPT_PLACE_SIZE 1024

int script_host_open(lua_State *lua);

// Writes "file:line" of the innermost call in a project's files, if any. Allocates nothing.
bool script_host_place(lua_State *lua, char place[SCRIPT_PLACE_SIZE]);
