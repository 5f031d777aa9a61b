// Fitting valid UTF-8 into a terminal's columns. The caller frees each returned `char *`.
#pragma once

#include <glib.h>

#define WIDTH_SCREEN 100 // of the text that is meant to be read at a glance

// Wide characters take two columns, and combining ones none.
size_t width_of(const char *text);

// The text, or as much of its start (or its end) as fits with "..." in place of the rest.
char *width_keep_start(const char *text, size_t columns);
char *width_keep_end(const char *text, size_t columns);

// A function's name. If it is too long it loses its package's path, its parameters, its template
// arguments, then its scopes, outermost first, and last of all its middle.
char *width_fit_name(const char *name, size_t columns);

// Appends `lead` and then `text`, broken at spaces into lines of WIDTH_SCREEN that align.
void width_wrap(GString *out, const char *lead, const char *text);
