// How C values map to JSON. The codec and its peers fill the same structs from the same schemas.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// UTF-8, which may hold NULs and need not end with one. `bytes` may be NULL when it is empty.
struct string {
	const char *bytes;
	size_t size;
};

struct list {
	void *items;
	size_t count;
};

enum schema_kind {
	SCHEMA_BOOL,
	SCHEMA_INT32,
	SCHEMA_INT64,
	SCHEMA_UINT64,
	SCHEMA_DOUBLE,
	SCHEMA_STRING,
	SCHEMA_LIST,
	SCHEMA_RECORD,
};

struct schema_field {
	struct string name; // A literal that needs no escapes.
	size_t offset;
	const struct schema *schema;
};

struct schema {
	enum schema_kind kind;
	size_t size;
	const struct schema *item; // Of a list.
	const struct schema_field *fields;
	size_t field_count;
};

#define SCHEMA_FIELD(name, type, member, schema)                                                   \
	{                                                                                          \
		{ name, sizeof(name) - 1 }, offsetof(type, member), &(schema)                      \
	}

#define SCHEMA_RECORD_OF(type, fields)                                                             \
	{                                                                                          \
		SCHEMA_RECORD, sizeof(type), NULL, fields, sizeof(fields) / sizeof *(fields)       \
	}

#define SCHEMA_LIST_OF(item)                                                                       \
	{                                                                                          \
		SCHEMA_LIST, sizeof(struct list), &(item), NULL, 0                                 \
	}

// What a scan finds in a document.
struct tokens {
	uint64_t objects, arrays, keys, strings, numbers, booleans, nulls;
	uint64_t text_bytes; // Of keys and strings once unescaped, and of numbers as written.
};
