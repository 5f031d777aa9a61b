// What every JSON document that the runner writes or reads has in common.
#pragma once

#include "base/error.h"

#include <jansson.h>

// null for NAN and infinity, an integer if whole, and otherwise rounded to 12 digits. For a value
// that must read back exactly, use json_real.
json_t *json_figure(double figure);

// null for NULL. Each byte that is not UTF-8 becomes U+FFFD.
json_t *json_text(const char *text);

// The fewest digits that read back as this finite value, and not as an integer: "0.1", "2.0".
// The caller frees it.
char *json_real_text(double value);

// Indented, and ending in a newline. Each real is spelled by json_real_text.
GString *json_document(const json_t *document);

// Reads a file of at most `limit` bytes, which may start with a byte-order mark. A repeated key
// is an error. The caller owns *out.
struct error *json_document_load(const char *path, size_t limit, json_t **out);
