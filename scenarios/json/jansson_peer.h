// The jobs of codec_decode and codec_encode, done through jansson's tree.
// jansson's integers are signed, so a uint64 above INT64_MAX is an error.
#pragma once

#include "storage.h"

const char *jansson_peer_decode(const struct schema *schema, void *value, struct string json,
				struct arena *arena);
const char *jansson_peer_encode(const struct schema *schema, const void *value, struct buffer *out);
