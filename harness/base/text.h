// Small jobs on names and messages. The caller frees each returned `char *`.
#pragma once

#include <glib.h>
#include <stddef.h>

// The candidate that `typed` most likely means, or NULL if none is close.
const char *text_nearest(const char *typed, const char *const *candidates, size_t count);

// Valid UTF-8 on one line: each control character becomes a space, each broken byte U+FFFD.
char *text_printable(const char *text);

// A copy with a plain space for each no-break or thin one, as in text pasted from a web page.
char *text_plain_spaces(const char *text);

// A command line that sh would split into these arguments. Quotes only what needs it.
char *text_command_line(const char *const *argv);
char *text_shell_word(const char *word);

// The last `count` lines, each indented by four spaces and preceded by a newline.
char *text_quote_tail(const char *text, unsigned count);

// The first hexadecimal digits of SHA-256.
#define TEXT_DIGEST_DIGITS 16
char *text_digest(const void *data, size_t size);

// For g_ptr_array_sort on strings.
int text_compare(const void *left, const void *right);

// A copy that lasts as long as the runner, and is the same pointer for equal texts. Accepts NULL.
const char *text_intern(const char *text);
