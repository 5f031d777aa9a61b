// What scenario files declare, as plain data.
#pragma once

#include "base/error.h"
#include "model/horizon.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum param_type {
	PARAM_INTEGER,
	PARAM_NUMBER,
	PARAM_STRING,
	PARAM_BOOLEAN,
};

// As the protocol spells them.
extern const char *const param_type_names[PARAM_BOOLEAN + 1];

struct param {
	const char *name;
	enum param_type type;
	const char *text; // "25", "0.5", "person", "true": reads back as exactly the value
};

// The table of runtimes: a constant and a name. NAME_runtime, in runtime/, holds the rest.
#define RUNTIMES(ROW)                                                                              \
	ROW(RUNTIME_NATIVE, native)                                                                \
	ROW(RUNTIME_DOTNET, dotnet)                                                                \
	ROW(RUNTIME_NODE, node)                                                                    \
	ROW(RUNTIME_JVM, jvm)                                                                      \
	ROW(RUNTIME_PYTHON, python)                                                                \
	ROW(RUNTIME_GO, go)

#define RUNTIME_CONSTANT(constant, name) constant,
enum runtime {
	RUNTIMES(RUNTIME_CONSTANT) RUNTIME_COUNT
};

// As scenario files spell them.
extern const char *const runtime_names[RUNTIME_COUNT];

// How to step out of code that has no unwind tables.
enum unwinding {
	UNWINDING_FRAME_POINTERS,
	UNWINDING_ALIGNED_FRAMES, // the same, and a stack pointer that is off line means no frame
	UNWINDING_TRAMPOLINES,	  // CPython's, which keep no frame pointer
	UNWINDING_GOROUTINES,	  // only frame pointers lead from a thread's stack to a goroutine's
};

enum {
	CPUS_AUTO = 0,
	CPUS_ALL = -1,
};

// What times a case of a suite.
enum driver {
	DRIVER_AUTO,
	DRIVER_LOOP,	  // the adapter, which runs the benchmark's loop in batches
	DRIVER_FRAMEWORK, // the framework's own runner
	DRIVER_COUNT,
};

// As scenario files spell them.
extern const char *const driver_names[DRIVER_COUNT];

// How a suite's framework runs one of its cases. docs/architecture.md has the contract.
struct own_runner {
	const char *const *run; // shared by the cases of one process; NULL outside a suite
	const char *name;	// of the case
	const char *no_loop;	// a clause, if the adapter cannot run its loop
	bool needs_names;	// since the suite has cases that are excluded, or were not listed
	// Only where it times the case: a clause that says why, and the names of the cases that
	// must run before it, each with a newline.
	const char *reason, *company;
};

// A `worker` or `command` declaration, or the worker of one case of a `suite`.
struct program {
	bool is_command;
	bool is_of_suite;	// then it was built when its case was found
	bool runs_once;		// each batch has a start-up of its own, so short ones would mislead
	const char *build;	// a line for sh, or NULL
	const char *const *run; // ends with NULL; a command's still holds its {placeholders}
	// Of a command, with {placeholders}: a file each, or "pipe" for the output. NULL is
	// /dev/null.
	const char *input_from, *output_to;
	enum runtime runtime;
	// Of the program that it is compared with. Each gets the settings of both.
	enum runtime other_side_runtime;
	int cpus;	    // a number of CPUs, CPUS_AUTO or CPUS_ALL
	const char *root;   // the absolute folder in which `build` and `run` start
	const char *origin; // "scenarios/json.lua:14"
	const char *skip; // why its case is skipped, if listing it showed that. It is never started
	// Interned. The suite, then a newline and its package or file. It is the same on both
	// sides.
	const char *part;
	// If that could not be built or listed: why. Its one case stands for all that it has.
	const struct error *broken;
	enum driver driver;
	struct own_runner own;
};

// The framework's own runner in place of a case's worker: a command, whose every run is a batch.
struct program program_for_framework(const struct program *program, const char *reason,
				     const char *company);

static inline bool program_is_framework(const struct program *program)
{
	return program->own.reason;
}

// One operation on one scenario. Everything that it points to belongs to its project.
struct bench_case {
	const char *operation; // never an alias
	const char *scenario;
	const char *former_scenario; // another name that patterns may use, or NULL
	const struct param *params;  // in order of name
	size_t param_count;
	const struct program *program;
	bool has_input;
	bool is_excluded;	// by its suite's declaration
	uint64_t iterations;	// 0 if none is declared
	double threshold;	// a share; NAN if none is declared
	struct horizon horizon; // unset if none is declared
	enum schedule schedule; // likewise
	uint64_t layouts;	// of its code that confirm a change; 0 if none is declared
	const char *baseline;	// the operation that its suite sets it against, or NULL
	const char *note;	// a sentence from its suite for the reports, or NULL
	const char *origin;	// where the scenario is declared
	unsigned declaration;	// which call of `scenario` that is, counting from 1
};

// The parameter of that name, or NULL.
const struct param *case_param(const struct bench_case *bench_case, const char *name);

// "operation/scenario". The caller frees it.
char *case_name(const char *operation, const char *scenario);

// Whether a shell glob matches a case's name, or is just that name or its operation.
bool case_matches(const char *pattern, const char *operation, const char *scenario);

// The same, by its name or its former one.
bool case_fits(const char *pattern, const struct bench_case *bench_case);

// Whether a shell glob could match a name that starts so.
bool case_could_start(const char *pattern, const char *prefix);

// Whether a shell glob matches only its own text.
bool case_is_literal(const char *pattern);

// Numbers are compared by value.
bool params_equal(const struct param *a, size_t a_count, const struct param *b, size_t b_count);
