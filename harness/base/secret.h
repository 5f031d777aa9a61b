// Keeps the secrets of the runner's environment out of text that others wrote: a program's output,
// or a command line. docs/safety.md says what counts as one. Each of its bytes becomes an asterisk.
#pragma once

#include "base/error.h"

char *secret_mask(char *text); // In place. Returns `text`, and accepts NULL.

// In place, so it needs no room on the disk; also where they are in UTF-16. The file may be absent.
struct error *secret_mask_file(const char *path);

// As text_command_line. The caller frees it.
char *secret_command_line(const char *const *argv);

// As text_quote_tail, of the last `bytes` of an open file, and of none before `from`. The caller
// frees it.
char *secret_quote_log(int fd, off_t from, size_t bytes, unsigned lines);
