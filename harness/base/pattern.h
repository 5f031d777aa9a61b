// Regular expressions on names. A pattern is a string literal, and is compiled once.
#pragma once

#include <glib.h>
#include <stdbool.h>

// It works on bytes, and gives up on a text that takes too many steps.
const GRegex *pattern_compiled(const char *pattern);
bool pattern_fits(const char *pattern, const char *text);
