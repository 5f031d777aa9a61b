// How one source file differs between the two sides.
#pragma once

#include "model/comparison.h"

struct source_diff;

// NULL if HEAD's file cannot be read, or git cannot compare the two. A file that BASE lacks is new.
struct source_diff *source_diff_new(const char *const paths[SIDES]);
void source_diff_free(struct source_diff *diff); // Accepts NULL.
DEFINE_SCOPED(source_diff, source_diff_free)

// The line of HEAD that one of BASE became, or that took its place.
uint32_t source_diff_follow(const struct source_diff *diff, uint32_t base_line);
// NULL if that side has no such line.
const char *source_diff_text(const struct source_diff *diff, enum side side, uint32_t line);
bool source_diff_is_empty(const struct source_diff *diff);

// Whether the change touched the function that has these lines of HEAD. Its name finds its head,
// and indentation its end; with no such head, only the lines themselves count.
bool source_diff_touches(const struct source_diff *diff, const char *function, uint32_t first,
			 uint32_t last);
