// What the change did to the functions of two profiles, from both sides' sources.
#pragma once

#include "bench/explain/source_function.h"
#include "stats/blame.h"

struct source_edits;

// `roots` are the sides' project folders. They must outlast the result.
struct source_edits *source_edits_new(const char *const roots[SIDES]);
void source_edits_free(struct source_edits *edits);
DEFINE_SCOPED(source_edits, source_edits_free)

// Finds the profiles' changed functions, once. The facts last as long as the edits, and say nothing
// of the heap.
struct code_facts source_edits_facts(struct source_edits *edits,
				     struct profile *const profiles[SIDES]);
// The sources that both sides have, and that differ.
const GPtrArray *source_edits_changed_files(const struct source_edits *edits);
// False for two operations of one tree, which have no change between them.
bool source_edits_has_two_trees(const struct source_edits *edits);

// A frame's file: interned, and from its side's root if it is in or near that.
const char *source_edits_file(struct source_edits *edits, enum side side, const char *file);
// These two take such a file. NULL if it cannot be read.
const struct source_diff *source_edits_diff(struct source_edits *edits, const char *file);
// NULL unless it was edited, or uses an edited definition.
const struct source_function *source_edits_function(const struct source_edits *edits,
						    const char *file, const char *name);
