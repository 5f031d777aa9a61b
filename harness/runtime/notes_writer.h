// Writes the notes that code_notes.h reads, from what a process left as it ended.
#pragma once

#include "runtime/code_notes.h"
#include "runtime/jit_dump.h"

struct notes_writer {
	const char *left_in; // the folder that the process wrote to
	const char *root;    // of the project, or NULL
	pid_t pid;
	GArray *codes; // the struct jit_code of its dump, in that order
	GString *text;

	GString *row;
	unsigned last_number;
	GHashTable *numbers; // of interned texts
	GHashTable *sources; // a file's name -> the paths under the root that have it
};

// Asks each runtime for its notes of a process, whose JIT dump is in `folder` already.
struct error *notes_writer_run(const char *left_in, const char *root, pid_t pid,
			       const char *folder);

// The number of an interned name, or 0 for NULL.
unsigned notes_writer_name(struct notes_writer *writer, const char *name);
// The interned path of the one file under the root that a relative path can mean; or that path.
const char *notes_writer_locate(struct notes_writer *writer, const char *path);

// A row is begun, may get more, and is ended.
void notes_writer_add(struct notes_writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void notes_writer_add_place(struct notes_writer *writer, uint64_t offset,
			    const struct noted_frame *frames, size_t count);
void notes_writer_end_row(struct notes_writer *writer);
