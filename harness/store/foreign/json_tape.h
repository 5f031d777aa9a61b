// A JSON document as one array of its values, in the order of the text. Another tool's profile may
// have millions of values and be nested as deep as its stacks, which is too much for jansson.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

enum tape_type {
	TAPE_OTHER, // null, true or false
	TAPE_NUMBER,
	TAPE_TEXT,
	TAPE_LIST,
	TAPE_OBJECT, // its items are its keys, each followed by its value
};

struct tape_value {
	enum tape_type type;
	uint32_t to_next; // how far on the next item of its list is; 0 for the last
	union {
		double number;	  // finite
		const char *text; // equal ones have one address
		size_t count;	  // of its items
	};
};

struct json_tape;

// `most_depth` is in levels of nesting.
struct error *json_tape_parse(const char *text, size_t most_depth, struct json_tape **out);
void json_tape_free(struct json_tape *tape);
DEFINE_SCOPED(json_tape, json_tape_free)

const struct tape_value *json_tape_root(const struct json_tape *tape);

// Each accepts NULL and any type of value, and then gives NULL, NAN or 0.
const struct tape_value *tape_get(const struct tape_value *object, const char *key);
const char *tape_text(const struct tape_value *value);
double tape_number(const struct tape_value *value);
size_t tape_count(const struct tape_value *list);
const struct tape_value *tape_first(const struct tape_value *list);
const struct tape_value *tape_next(const struct tape_value *item);

#define TAPE_EACH(item, list)                                                                      \
	for (const struct tape_value *(item) = tape_first(list); (item); (item) = tape_next(item))
