// A struct to a JSON object and back, from one table of its fields.
#pragma once

#include "base/error.h"

#include <jansson.h>

// How one kind of member is spelled. Give one of the three ways.
struct field_type {
	json_t *(*write)(const void *member);
	struct error *(*read)(const json_t *value, void *member); // never given null

	const struct field *fields; // a struct, as an object

	const char *const *names; // an enum, by the names of its values
	unsigned count;
	const char *what; // "a verdict", for the error
};

// A table ends with a row that has no key.
struct field {
	const char *key;
	const struct field_type *type;
	size_t offset;
};

// A row for a member of `struct record`.
#define FIELD(record, key, type, member)                                                           \
	{                                                                                          \
		key, &(type), offsetof(struct record, member)                                      \
	}

extern const struct field_type field_text;     // const char *, interned; NULL is null
extern const struct field_type field_flag;     // bool
extern const struct field_type field_figure;   // double; NAN is null
extern const struct field_type field_amount;   // the same, and never negative
extern const struct field_type field_limit;    // the same, and INFINITY is "unlimited"
extern const struct field_type field_count;    // uint64_t
extern const struct field_type field_positive; // int; 0 is null
extern const struct field_type field_int;      // int, never negative

json_t *fields_write(const struct field *fields, const void *record);

// Members whose key is missing or null stay as they are, and unknown keys are ignored.
struct error *fields_read(const struct field *fields, const json_t *object, void *record);

struct error *field_read(const struct field_type *type, const json_t *value, void *member);

// "expected <what>, found <the value>".
struct error *field_mismatch(const char *what, const json_t *value);
