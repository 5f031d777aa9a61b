// How one source file differs between the two sides.
#pragma once

#include "model/comparison.h"

struct source_diff;

// Lines that were replaced. With a count of 0, the start is the line before.
struct hunk {
	uint32_t start[SIDES], count[SIDES];
};

// NULL if neither file can be read, or git cannot compare the two. A missing one counts as empty.
struct source_diff *source_diff_new(const char *const paths[SIDES]);
void source_diff_free(struct source_diff *diff); // Accepts NULL.
DEFINE_SCOPED(source_diff, source_diff_free)

// The line of HEAD that one of BASE became, or that took its place.
uint32_t source_diff_follow(const struct source_diff *diff, uint32_t base_line);
// NULL if that side has no such line.
const char *source_diff_text(const struct source_diff *diff, enum side side, uint32_t line);
// As that, with spaces in place of comments.
const char *source_diff_code(const struct source_diff *diff, enum side side, uint32_t line);
// Those lines without their comments and layout. The caller frees it.
char *source_diff_essence(const struct source_diff *diff, enum side side, uint32_t first,
			  uint32_t count);
// Of struct hunk: those that change more than comments and layout.
const GArray *source_diff_edits(const struct source_diff *diff);
// Whether one of those lies in these lines, or was removed after one of them.
bool source_diff_has_edit(const struct source_diff *diff, enum side side, uint32_t first,
			  uint32_t last);
bool source_diff_is_python(const struct source_diff *diff);
