// The interface to runtimes. Each fills in a runtime_spec, and has a row in RUNTIMES.
#pragma once

#include "base/error.h"
#include "model/case.h"
#include "model/profile.h"

#include <signal.h>
#include <sys/types.h>

struct method;
struct notes_writer;
struct process_view;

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
	STAGE_BOTH = STAGE_BUILD | STAGE_RUN,
	// On top of STAGE_RUN, for a process that a profile is taken of. These cost time, so no
	// process that gives a verdict has them.
	STAGE_SAMPLE_TIME = 4,
	STAGE_SAMPLE_ALLOCATIONS = 8,
	STAGE_SAMPLE = STAGE_SAMPLE_TIME | STAGE_SAMPLE_ALLOCATIONS,
	STAGE_NAMES = 16, // perf maps, and frames that can be walked
};

#define STACK_SIGNAL SIGURG // which a process ignores unless it has asked for it
#define MAPS_FOLDER "$HOT_PATH_MAPS"

struct variable {
	const char *name;
	// NULL for the folder of the bindings. It may end with <FILE>, for the path of a file
	// beside the runner, or start with MAPS_FOLDER.
	const char *value;
	enum blend blend;
	unsigned stages;
};

// How to ask a running process for a perf map.
struct map_requests {
	bool (*is_possible)(const struct process_view *view);
	struct error *(*start)(const struct process_view *view);
	// NULL if `start` writes a snapshot, and so must be repeated for newer code.
	struct error *(*stop)(const struct process_view *view);
	// Gives a warning if its stacks will be poor even with a map. May be NULL.
	struct error *(*check_stacks)(const struct process_view *view);
};

// Leave out what does not apply. A list ends with NULL, or with a row that has no name.
struct runtime_spec {
	// Installation
	const char *title;
	const char *programs[3];       // that come with it
	const char *install;	       // a command for sh
	const char *cached;	       // their folder in a copy in the user's cache
	const char *root_variable;     // must name that folder
	const char *const *new_enough; // a command that fails if the cached copy is the better

	// Detection, by a file's name without its folder
	const char *command_pattern; // a regular expression for the commands that start it
	const char *libraries[4];    // globs for the files that its processes execute

	// Environment
	const struct variable *variables;
	// Every program gets these, since it may use the runtime without saying so.
	const struct variable *common_variables;
	const char *prefix, *older_prefix; // of variables that it reads under either name
	const char *map_folder_variable;   // says where its perf maps go
	bool build_leaves_temporary_files;
	const char *(*check_environment)(void); // as environment_warning

	// Warm-up
	const char *compiler_threads; // a glob on their names
	uint64_t quiet_ns;	// for which a loop must run with no new code; 0 if it compiles none
	double last_tier_calls; // that take a method through all its tiers; 0 if that is not known
	bool only_interprets;	// and so is soon warm, and much the same in every process
	const char *hash_seed_variable; // that both sides of a pair get, so that its luck cancels

	// Stacks and frame names
	enum unwinding unwinding;
	bool has_deep_stacks;	    // and does not mind the signals of deep_stacks.h
	const char *entry_function; // a stack that reaches it is complete
	bool (*parse_name)(const char *raw, struct method *method); // false if not in its form
	const char *interpreter_advice; // for a profile that names only the interpreter
	// How the name of its interpreter's loop starts, if its threads note their own stacks when
	// they get STACK_SIGNAL.
	const char *interpreter_loop;
	// Regular expressions, for "MODULE NAME" of the functions that come with it or collect its
	// garbage or allocate, and for the names of its collector's threads.
	const char *own_functions, *collector, *allocator, *collector_threads;

	// Profiles
	struct error *(*write_notes)(struct notes_writer *writer);
	double sampling_ns_a_byte; // that is allocated: what STAGE_SAMPLE_TIME adds, at most
	// Set to 1, it gives sampled allocations their true lines.
	const char *no_inlining_variable;
	const char *malloc_variable; // set to "malloc", it takes every object from that
	bool names_slow_calls;	     // STAGE_NAMES adds to every call, even once the code is steady
	const char *lines_advice;    // for a profile that has few lines
	const char *refusals[PROFILE_KINDS]; // why it cannot give a kind
	bool adapter_samples;		     // those kinds all the same, and writes them as notes

	// Attaching
	const struct map_requests *map_requests;
	const char *restart_advice; // the setting that makes it write a perf map
};

extern const struct runtime_spec *const runtime_specs[RUNTIME_COUNT];

// The start of an `install` command. The name of a folder, a closing quote and packages follow.
#define INSTALL_FROM_FORGE                                                                         \
	"micromamba create --yes --channel conda-forge --prefix "                                  \
	"\"${XDG_CACHE_HOME:-$HOME/.cache}/profile-hot-path/tools/"

// Each gives RUNTIME_NATIVE if no pattern fits the file's name.
enum runtime runtime_of_command(const char *path);
enum runtime runtime_of_library(const char *path);

// The other name under which a runtime reads this variable, interned; or else the same name.
const char *runtime_older_name(const char *variable);
// The user's value, under either name; or NULL.
const char *runtime_getenv(const char *variable);

// The compiler threads of a process and its descendants, as pid_t. The caller frees them.
GArray *runtime_find_compilers(enum runtime runtime, pid_t pid);
bool runtime_is_entry_function(const char *function);
bool runtime_is_interpreter_loop(const char *function);

// Whether a function comes with the system, a runtime or an installed library. Any of the paths may
// be NULL.
bool runtime_is_foreign(const struct function *function, const char *module_path, const char *file);

enum heap_work {
	HEAP_WORK_NONE,
	HEAP_WORK_ALLOCATING,
	HEAP_WORK_COLLECTING,
	HEAP_WORK_KINDS,
};

// What stands for a runtime's own code where that has no names, by what it was doing.
#define FRAME_ALLOCATOR "[allocator]"

enum heap_work runtime_heap_work(const struct function *function);
bool runtime_is_collector_thread(const char *name); // Accepts NULL.

// An error if the runtime cannot give that kind of profile.
struct error *runtime_check_kind(enum runtime runtime, enum profile_kind kind);
// The same for a program, whose adapter may.
struct error *runtime_check_program_kind(const struct program *program, enum profile_kind kind);
// Whether the program's adapter takes the samples of that kind, in place of the runner.
bool runtime_adapter_samples(const struct program *program, enum profile_kind kind);

// The interned folder of the cached copy, if that is the one to use; otherwise NULL.
const char *runtime_cached_folder(enum runtime runtime);

// An error, with the command that installs it, if the program calls on a runtime that is missing.
struct error *runtime_check(const struct program *program);

// The runtime that a program is treated as: its own, or else the other side's.
static inline enum runtime runtime_of(const struct program *program)
{
	return program->runtime != RUNTIME_NATIVE ? program->runtime : program->other_side_runtime;
}

// Whether the allocation counter sees its objects.
static inline bool runtime_uses_malloc(enum runtime runtime)
{
	return runtime == RUNTIME_NATIVE || runtime_specs[runtime]->malloc_variable;
}

// Whether STAGE_NAMES shows in its time. A command writes its perf map anew in every run.
static inline bool runtime_names_cost_time(enum runtime runtime, bool is_command)
{
	const struct runtime_spec *spec = runtime_specs[runtime];
	return spec->names_slow_calls || (is_command && spec->quiet_ns);
}

// Whether one process serves many batches, and compiles as it goes.
static inline bool runtime_warms_slowly(const struct program *program)
{
	return runtime_specs[runtime_of(program)]->quiet_ns && !program->is_command;
}
