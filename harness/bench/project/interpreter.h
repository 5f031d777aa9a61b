// Runs the scenario language (lua/) in a child process. Only a process can be stopped at any
// point, whatever a script is doing; and no request can leave state behind for the next.
#pragma once

#include "base/error.h"

#include <stdint.h>

// Calls lua/language/main.lua with `request`, an array of GBytes. `*reply` gets the strings that
// it returns, as an array of GBytes that the caller owns. What scripts print goes to stderr.
struct error *interpreter_call(const GPtrArray *request, uint64_t timeout_ns, GPtrArray **reply);
