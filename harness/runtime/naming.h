// Gets names for the generated code of a process that the runner did not start.
#pragma once

#include "base/error.h"
#include "model/case.h"

#include <sys/types.h>

enum naming_state {
	NAMING_UNKNOWN,	  // the process may not be looked into
	NAMING_READY,	  // native code, or a runtime that is writing a perf map
	NAMING_ON_DEMAND, // its map can be had through its diagnostics channel
	NAMING_NEEDS_RESTART,
};

struct naming {
	enum runtime runtime;
	enum naming_state state;
	const char *advice; // with NAMING_NEEDS_RESTART, the setting to restart it with
};

// Only reads /proc, and is quick enough to ask of every process.
struct naming naming_inspect(pid_t pid);

// For a command that the runner started: asks for its map, if it would write that only as it exits.
void naming_request_snapshot(pid_t pid);

struct namer;

struct namer *namer_new(void (*warn)(const char *format, ...));
// Switches a process's map on if that is needed and possible, and holds on to its files, so that
// they can be had after it or its container has gone. Call it before sampling where that can be
// done. If it fails, it warns, and says what to restart the process with.
void namer_add(struct namer *namer, pid_t pid);
// Copies the maps and dumps of the added processes into a folder, under the pids that the runner
// knows them by. May be called again.
struct error *namer_collect(struct namer *namer, const char *folder);
// Switches off what was switched on, and removes the files that this caused. Accepts NULL.
void namer_close(struct namer *namer);
