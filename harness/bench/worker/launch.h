// All that it takes to start workers for one case. Its program must have been built.
#pragma once

#include "base/error.h"
#include "model/case.h"

// A case's input, in a file that lasts as long as the runner or until input_free.
struct input {
	char *path;
	const char *digest; // interned
	size_t size;
	unsigned launches; // that its build cache has given it to
};

struct error *input_store(GBytes *bytes, struct input **out);
void input_free(struct input *input); // Accepts NULL.
DEFINE_SCOPED(input, input_free)

// The luck that the two sides of a pair share. Zero leaves it to the kernel and the runtime.
struct draw {
	uint32_t seed;
	bool places_addresses; // see addresses_draw
};

// The least time for which a framework's own runner times a case.
#define OWN_BRIEF_NS 10e6

struct launch {
	const struct bench_case *bench_case;
	const struct input *input; // or NULL
	// The program's own, with a command's placeholders filled in but for {iterations}.
	char **argv;
	bool runs_once;	 // a batch is one run, as it is for a command that takes {iterations}
	char **settings; // "NAME=value", on top of the runner's environment
	char *log_path;	 // gets the stdout and stderr of each worker
	uint64_t timeout_ns;
	bool reports_crashes; // in a crash.txt beside the log; see crash_arm
	char **wrapper;	      // words put before the program's own, or NULL
	double own_ns;	      // for which a framework's own runner times each case
};

// The case and the input must outlive it.
struct launch *launch_new(const struct bench_case *bench_case, const struct input *input,
			  const char *log_path, uint64_t timeout_ns);
void launch_free(struct launch *launch); // Accepts NULL.
DEFINE_SCOPED(launch, launch_free)

// A copy, to be changed for one pass.
struct launch *launch_copy(const struct launch *launch);
void launch_set(struct launch *launch, const char *name, const char *value);

// The value of the word HOT_PATH_BENCHMARK=KEY in a program's `run`, or NULL. It names the case to
// a worker that stayed.
const char *launch_key(const struct program *program);
// An interned text that is the same for the programs that differ only in that, or NULL.
const char *launch_family(const struct program *program);

// Where a framework's own runner leaves its report. The caller frees it.
char *launch_report_path(const struct launch *launch);

// What to execute, and with which environment. A command runs under the launcher, which speaks
// the protocol for it. The caller frees both.
void launch_process(const struct launch *launch, char ***argv, char ***environment);
