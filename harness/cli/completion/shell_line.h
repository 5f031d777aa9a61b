// A command line as a shell holds it while it is being typed. Nothing in it is ever run.
#pragma once

#include "base/scoped.h"

#include <stdbool.h>

struct shell_line {
	GPtrArray *words; // the finished ones, less quotes and redirections
	GString *current; // the one at the cursor, less quotes; it may be empty
	char quote;	  // the one that is open, or 0
	bool escapes;	  // the line ends in a backslash
	bool redirects;	  // the current word follows < or >
};

// `text` ends at the cursor. Only ~/, $NAME and ${NAME} are expanded, from the environment.
void shell_line_parse(const char *text, struct shell_line *line);
void shell_line_cleanup(struct shell_line *line);

// Appends the keys to type at the cursor, for `text` to be added to the current word.
void shell_line_quote(GString *out, const struct shell_line *line, const char *text);
