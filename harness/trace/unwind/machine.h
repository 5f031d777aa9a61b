// The processes of a trace as they are at one moment: what each has mapped, and its threads' names.
#pragma once

#include "trace/formats/snapshot.h"
#include "trace/symbols/module_set.h"
#include "trace/unwind/address_space.h"

struct machine;

// With `is_live`, the processes are running now, and their files are opened through /proc.
struct machine *machine_new(struct module_set *modules, bool is_live);
void machine_free(struct machine *machine); // Accepts NULL.
DEFINE_SCOPED(machine, machine_free)

// Follows a mapping, a name or a fork. Records must come in order of time.
void machine_apply(struct machine *machine, const struct record *record);

// The code mapped at an address, or NULL. Valid until the next machine_apply.
const struct mapping *machine_find(struct machine *machine, pid_t pid, uint64_t address);

// The interned name of the global variable at an address, or NULL.
const char *machine_variable_name(struct machine *machine, pid_t pid, uint64_t address);

// Gives a mapping that has just been applied the build id of its file. With that, neither stock
// perf nor a later report takes names from a rebuilt one.
void machine_add_build_id(struct machine *machine, struct record *record);

// For a live machine: the names and mappings that would bring a new one to this state.
struct error *machine_describe(struct machine *machine, record_sink *sink, void *context);

const char *machine_thread_name(const struct machine *machine, pid_t tid); // Interned, or NULL.
