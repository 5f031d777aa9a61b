// The answers for the completion scripts in packaging/, which describe their form.
#pragma once

#include <glib.h>

// `line` is the command up to the cursor, as typed. `tail` is the end of it that bash will replace.
void completion_write_bash(GString *out, const char *line, const char *tail);
void completion_write_zsh(GString *out, const char *line);
