// Where functions and definitions lie in a source file. It goes by names and indentation, so that
// one rule serves every language.
#pragma once

#include "bench/explain/source_diff.h"

struct line_range {
	uint32_t first, last; // with its decorators; 0 if it was not found
	uint32_t head;	      // the line that names it, or 0
};

// The function that has this line. With no line, the function of that name. If its head
// cannot be found, it is just the line.
struct line_range source_outline_function(const struct source_diff *diff, enum side side,
					  const char *function, uint32_t line);
// The line whose block this one is in, or 0.
uint32_t source_outline_parent(const struct source_diff *diff, enum side side, uint32_t line);
// The constant, variable, field or type that a line outside any function helps to define.
// Interned, or NULL.
const char *source_outline_definition(const struct source_diff *diff, enum side side,
				      uint32_t line);

// What the source calls a function: "Parse", for "Json.Reader::Parse<T>(string)". Interned, or
// NULL.
const char *source_outline_word(const char *function);
// The same for the function that a line is in, in a language like C.
const char *source_outline_word_at(const struct source_diff *diff, enum side side, uint32_t line);
bool source_outline_mentions(const char *code, const char *word);
