// A command of the runner: one table of options drives its parsing, help, manual and completion.
#pragma once

#include "base/error.h"

#include <stdbool.h>

struct option_spec {
	const char *name;  // without its dashes
	char letter;	   // or 0
	const char *value; // what help calls it, and placeholder.c completes; NULL for a switch
	const char *help;
	const char *setting; // the "section.key" that it overrides, or NULL
	bool repeats;
};

struct arguments;

struct command {
	const char *name;
	const char *summary;
	const char *operands;		   // as help shows them
	unsigned fewest, most;		   // operands
	const char *examples;		   // lines, each less the program's name
	const char *notes;		   // or NULL
	const struct option_spec *options; // ends with a zeroed one
	// Writes to stdout through cli/common/output.h alone.
	struct error *(*run)(const struct arguments *arguments);
};

// Options that several commands take.
#define OPTION_SET                                                                                 \
	{                                                                                          \
		"set", 0, "NAME=VALUE", "Override a parameter; may be repeated", NULL, true        \
	}
#define OPTION_WHERE                                                                               \
	{                                                                                          \
		"where", 0, "CONDITION",                                                           \
			"Only cases with, say, records=25 or 'records<100'; may be repeated",      \
			NULL, true                                                                 \
	}
#define OPTION_RECORDS                                                                             \
	{                                                                                          \
		"records", 0, "N", "Short for --set records=N", NULL, false                        \
	}
#define OPTION_CLOCK                                                                               \
	{                                                                                          \
		"clock", 0, "CLOCK", "Sample on cycles or cpu-clock (auto)", "profile.clock",      \
			false                                                                      \
	}
#define OPTION_SAMPLE                                                                              \
	{                                                                                          \
		"sample", 0, "KIND", "What to sample: cpu (the default), wall or allocations",     \
			NULL, false                                                                \
	}
#define OPTION_TIMEOUT                                                                             \
	{                                                                                          \
		"timeout", 0, "TIME", "How long to wait for a silent worker (60s)", "run.timeout", \
			false                                                                      \
	}

extern const struct command profile_command;
extern const struct command list_command;
extern const struct command bench_command;
extern const struct command compare_command;
extern const struct command bisect_command;
extern const struct command merge_command;
extern const struct command history_command;
extern const struct command record_command;
extern const struct command watch_command;
extern const struct command report_command;
extern const struct command ps_command;
extern const struct command monitor_command;
extern const struct command doctor_command;
extern const struct command summary_command;
extern const struct command pack_command;
extern const struct command init_command;

// Ends with NULL. The first is the default.
extern const struct command *const commands[];

// Whether the first word is "bisect", and names a project's operation as it could before there was
// such a command.
bool bisect_is_an_operation(const char *const *argv);
