// The interpreter's side of interpreter.h: one Lua state, held to limits on time and memory.
#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

#define SCRIPT_MOST_STRINGS 3

// The strings follow it. A failure has one: its message.
struct script_reply {
	size_t succeeded;
	size_t count;
	size_t sizes[SCRIPT_MOST_STRINGS];
};

// Answers one request on `reply_fd`, and ends the process.
G_GNUC_NORETURN void script_run(const GPtrArray *request, uint64_t timeout_ns, int reply_fd);
