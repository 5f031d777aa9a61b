// A schema-driven codec for JSON (RFC 8259). It reads nothing past the size that it is given, and
// ignores the locale. Each function returns NULL, or a constant text that says what was wrong.
#pragma once

#include "storage.h"

// The most arrays and objects that may be open at once in a text that is read.
#define CODEC_MAX_DEPTH 128

// Fills *value, whose strings and lists are copied into the arena. Unknown members are checked and
// skipped, missing ones are zero, and of two with one name the last counts. An integer has no
// fraction or exponent, and null fits no schema. After an error, *value must not be used.
const char *codec_decode(const struct schema *schema, void *value, struct string json,
			 struct arena *arena);

// Replaces the buffer's text with compact JSON. Refuses invalid UTF-8, NaN and infinities.
const char *codec_encode(const struct schema *schema, const void *value, struct buffer *out);

// Checks a document and counts its tokens. Strings are unescaped, numbers are left as text.
const char *codec_scan(struct tokens *tokens, struct string json, struct arena *arena);
