// The records that shapes.lua generates, as structs and schemas.
#pragma once

#include "schema.h"

struct address {
	struct string street, city;
};

struct person {
	int32_t id;
	struct string name;
	struct address home;
};

struct message {
	int32_t id;
	struct string kind;
	bool success;
	struct string trace_id;
};

struct telemetry {
	int32_t sensor_id;
	int64_t timestamp;
	double temperature, humidity, voltage;
	int32_t retry_count;
	uint64_t sequence;
	bool healthy;
};

struct article {
	int32_t id;
	struct string slug, title, body;
	struct list tags; // Of struct string.
	struct person author;
};

struct flat {
	int32_t id;
	struct string name, code;
	bool enabled;
	double score;
};

enum shape {
	SHAPE_PERSON,
	SHAPE_MESSAGE,
	SHAPE_TELEMETRY,
	SHAPE_ARTICLE,
	SHAPE_STRING,
	SHAPE_FLAT,
	SHAPE_COUNT,
};

// The values of the parameter `shape`.
extern const char *const shape_names[SHAPE_COUNT];
// The schema of a list of each shape.
extern const struct schema shape_lists[SHAPE_COUNT];

extern const struct schema schema_bool, schema_int32, schema_int64, schema_uint64, schema_double,
	schema_string;
