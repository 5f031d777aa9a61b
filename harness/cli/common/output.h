// What commands print.
#pragma once

#include "base/error.h"

#include <jansson.h>

// To stdout. A write that fails is an error, unless the reader has merely had enough.
struct error *output_text(const GString *text);
struct error *output_json(const json_t *document);

// To stderr.
void output_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);
void output_warnings(char *const *sentences); // Accepts NULL.

// A path as it would be typed from the current folder. Points into `path`.
const char *output_short_path(const char *path);
