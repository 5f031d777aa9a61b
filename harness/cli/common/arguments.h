// The parsed command line.
#pragma once

#include "bench/project/project.h"
#include "cli/common/command.h"
#include "model/profile.h"

struct arguments {
	const struct command *command;
	bool names_command; // false if `command` is the default, and was not typed
	const char *const *argv;
	const char *const *operands; // ends with NULL
	unsigned operand_count;
	GPtrArray *operand_storage;
	GHashTable *values; // an option's name -> GPtrArray of its values, ending with NULL
};

// The options that every command takes.
extern const struct option_spec common_options[];

// Only the common options may come before the command. Otherwise they stand anywhere, as --name
// VALUE or --name=VALUE; after -- all are operands.
struct error *arguments_parse(const char *const *argv, struct arguments *arguments);
void arguments_cleanup(struct arguments *arguments);

// NULL if the option was not given; a switch's value is "".
const char *arguments_value(const struct arguments *arguments, const char *name);
// Of an option that repeats. Never NULL, and ends with NULL.
const char *const *arguments_values(const struct arguments *arguments, const char *name);

// The texts of --set, and one for `records` unless that is NULL. The caller frees them.
char **arguments_overrides(const struct arguments *arguments, const char *records);

struct error *arguments_sample_kind(const struct arguments *arguments, enum profile_kind *kind);

// Lets the options that stand for settings override them.
struct error *arguments_apply(const struct arguments *arguments, struct settings *settings);

// The project around the current folder, with the options applied to its settings. `root` gets
// its folder, or NULL where the bundled suite serves.
struct error *arguments_open_project(const struct arguments *arguments, char **root,
				     struct project **project);
