// The variables that builds and workers get on top of the runner's own, from runtime/runtime.h.
#pragma once

#include "runtime/runtime.h"

// Each gives "NAME=value" lines, ending with NULL, which the caller frees.

// Blended with the user's values.
char **environment_for(const struct program *program, enum stage stage);
// For people: "$NAME" stands for the user's part of a list, which may hold secrets.
char **environment_describe(const struct program *program, enum stage stage);
// The whole environment of a command that is observed, with the runner's own and STAGE_NAMES.
char **environment_for_command(enum runtime runtime, enum stage stage, const char *maps_folder);

// That of a process which a profile is taken of.
enum stage environment_sampling_stage(enum profile_kind kind);
// Adds to some settings how often a runtime samples its heap, given the bytes to come or NAN.
char **environment_sample_bytes(char **settings, double expected_bytes);
char **environment_sample_every(char **settings, double bytes); // The same, given how often.

// These three take over `environment`, and return it changed.
char **environment_apply(char **environment, char **settings);
// Puts an entry first in a list with colons, which starts as the runner's own.
char **environment_prepend(char **environment, const char *name, const char *entry);
// Gives the runtime that seed for its hash tables, if it takes one and the user has set none.
char **environment_seed_hashes(char **environment, enum runtime runtime, uint32_t seed);
// Has runtimes write their maps and dumps in that folder.
char **environment_send_maps(char **environment, const char *folder);

// Copies the perf map and JIT dump of a process into `folder`, from wherever it wrote them, and
// writes its notes there. It started in `its_folder`, which is NULL for the current one.
struct error *environment_keep_maps(const char *sent_to, const char *its_folder, time_t started,
				    pid_t pid, const char *folder);

// The interned name by which LD_PRELOAD can load one of the runner's libraries.
const char *environment_preload_name(const char *library);

// What the user should know about a setting of theirs that spoils profiles, or NULL.
const char *environment_warning(void);
