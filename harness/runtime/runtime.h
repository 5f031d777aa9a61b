// What each runtime needs in order to be found, named and unwound.
#pragma once

#include "base/error.h"
#include "model/case.h"

// How a variable's value meets the user's own.
enum blend {
	BLEND_DEFAULT, // theirs replaces it
	BLEND_FLAGS,   // theirs follows it after a space, and so overrules it
	BLEND_LAST,    // it ends their list with colons
	BLEND_FIRST,   // it starts that list
};

enum stage {
	STAGE_BUILD = 1,
	STAGE_RUN = 2,
};

struct variable {
	const char *name;
	const char *value; // NULL for the folder of the bindings
	enum blend blend;
	unsigned stages;
};

struct runtime_spec {
	const char *title;
	const char *programs[3];	  // that come with it; ends with NULL
	const char *install;		  // a command for sh
	const char *cached;		  // their folder in a copy in the user's cache, or NULL
	const char *root_variable;	  // must name that folder, or NULL
	const char *const *new_enough;	  // a command that fails if the cached copy is the better
	const struct variable *variables; // ends with a NULL name
	enum unwinding unwinding;
	const char *compiler_threads; // a glob on their names, or NULL
	uint64_t quiet_ns;	      // how long no new code must arrive for it to be warm
};

// The row of RUNTIME_NATIVE applies to every program, which may be of a runtime without saying so.
extern const struct runtime_spec runtime_specs[RUNTIME_COUNT];

// The interned folder of the cached copy, if that is the one to use; otherwise NULL.
const char *runtime_cached_folder(enum runtime runtime);

// An error, with the command that installs it, if the program calls on a runtime that is missing.
struct error *runtime_check(const struct program *program);

// The runtime that a program is treated as: its own, or else the other side's.
static inline enum runtime runtime_of(const struct program *program)
{
	return program->runtime != RUNTIME_NATIVE ? program->runtime : program->other_side_runtime;
}

// Whether one process serves many batches, and compiles as it goes.
static inline bool runtime_warms_slowly(const struct program *program)
{
	return runtime_of(program) != RUNTIME_NATIVE && !program->is_command;
}
