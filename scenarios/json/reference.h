// The expected answers. This slow reader shares no code with anything that is measured.
#pragma once

#include "schema.h"

struct reference {
	bool valid;
	uint64_t checksum; // Of the content that the schema names.
	uint64_t unknown_members;
	struct tokens tokens;
};

// The text must be compact, and followed by a NUL. Assumes the C locale.
struct reference reference_read(const struct schema *schema, struct string json);

// Equals the checksum of any text that has this value, and each field once.
uint64_t reference_checksum(const struct schema *schema, const void *value);
