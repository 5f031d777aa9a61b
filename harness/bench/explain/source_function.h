// One function of HEAD, and how the change bears on its lines.
#pragma once

#include "bench/explain/source_outline.h"

// A constant, a variable or a type whose definition was edited.
struct definition {
	const char *name, *file;
	uint32_t line; // in HEAD
};

struct source_function {
	const struct source_diff *diff;
	struct line_range range;
	bool is_edited;
	const struct definition *uses; // the first that it mentions, or NULL
	struct function_line *lines;
};

// `definitions` are struct definition. They and the diff must outlast the result. If its text is
// the same as BASE's, it only moved, whatever the diff says.
struct source_function *source_function_new(const struct source_diff *diff, struct line_range range,
					    const GArray *definitions, bool only_moved);
void source_function_free(struct source_function *function);

// Whether the change can affect what a line costs. True for a line that is not the function's.
bool source_function_is_reached(const struct source_function *function, uint32_t line);
// The edited line that bears most directly on a line, which may be 0. The function must be edited.
uint32_t source_function_edit_for(const struct source_function *function, uint32_t line);
// For a frame with no line: one that names the callee, an edited one if there is any. Or 0.
uint32_t source_function_call_of(const struct source_function *function, const char *callee);
