// One status line on stderr, rewritten in place. Silent unless stderr is a capable terminal.
#pragma once

#include <glib.h>
#include <stdbool.h>

bool progress_is_live(void); // Whether it is.
void progress_show(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Call it before printing anything else. Does nothing if no line is showing.
void progress_clear(void);

// A line that stays, and is shown without a terminal too.
void progress_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
