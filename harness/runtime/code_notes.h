// What a runtime knows of its generated code beyond names: lines, inlined methods, collections and
// samples. It is kept as jit-PID.notes beside the process's JIT dump; docs/formats.md has the
// format.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define CODE_NOTES_MOST_FRAMES 256

// Strings are interned, and each may be NULL.
struct noted_frame {
	const char *name; // as the runtime spells it
	const char *file;
	uint32_t line;
	uint64_t address; // of a return, in place of all those; only in a sample
};

struct noted_sample {
	uint64_t time_ns;
	uint64_t samples, weight, calls; // one or many, and what they stand for; calls may be 0
	pid_t tid;
	const char *label;				   // the type or the wait; or NULL
	struct noted_frame frames[CODE_NOTES_MOST_FRAMES]; // the innermost first
	size_t depth;
};

char *code_notes_path(const char *folder, pid_t pid);

struct code_notes;

// Sets *out to NULL if there is no such file. Any bytes are accepted.
struct error *code_notes_load(const char *folder, pid_t pid, struct code_notes **out);
void code_notes_free(struct code_notes *notes); // Accepts NULL.
DEFINE_SCOPED(code_notes, code_notes_free)

// The frames at an offset in the code that was loaded there and then: its own method, and then
// those inlined into it. Gives how many there are, which may be none.
size_t code_notes_frames(const struct code_notes *notes, uint64_t start, uint64_t loaded_ns,
			 uint64_t offset, struct noted_frame frames[CODE_NOTES_MOST_FRAMES]);
// The number of the interpreted stack that a thread had at a sample of that time, or 0.
uint32_t code_notes_stack(const struct code_notes *notes, pid_t tid, uint64_t time_ns);
// That of the stack which called its innermost frame, which is always lower; or 0.
uint32_t code_notes_caller(const struct code_notes *notes, uint32_t stack);
struct noted_frame code_notes_innermost(const struct code_notes *notes, uint32_t stack);
// The line of the source at which a function starts, given the one that is in its name.
uint32_t code_notes_start(const struct code_notes *notes, const char *name, uint32_t line);
// The thread that began the collection which was going on at that time, or 0.
pid_t code_notes_collecting(const struct code_notes *notes, uint64_t time_ns);
size_t code_notes_samples(const struct code_notes *notes);   // How many it has.
bool code_notes_has_tallies(const struct code_notes *notes); // Rows that sum up many samples.
void code_notes_sample(const struct code_notes *notes, size_t index, struct noted_sample *sample);

// For when a recording has taken them over.
struct error *code_notes_drop_samples(const char *folder, pid_t pid);
