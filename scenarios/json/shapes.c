#include "shapes.h"

const struct schema schema_bool = { .kind = SCHEMA_BOOL, .size = sizeof(bool) };
const struct schema schema_int32 = { .kind = SCHEMA_INT32, .size = sizeof(int32_t) };
const struct schema schema_int64 = { .kind = SCHEMA_INT64, .size = sizeof(int64_t) };
const struct schema schema_uint64 = { .kind = SCHEMA_UINT64, .size = sizeof(uint64_t) };
const struct schema schema_double = { .kind = SCHEMA_DOUBLE, .size = sizeof(double) };
const struct schema schema_string = { .kind = SCHEMA_STRING, .size = sizeof(struct string) };
static const struct schema schema_strings = SCHEMA_LIST_OF(schema_string);

static const struct schema_field address_fields[] = {
	SCHEMA_FIELD("Street", struct address, street, schema_string),
	SCHEMA_FIELD("City", struct address, city, schema_string),
};
static const struct schema schema_address = SCHEMA_RECORD_OF(struct address, address_fields);

static const struct schema_field person_fields[] = {
	SCHEMA_FIELD("Id", struct person, id, schema_int32),
	SCHEMA_FIELD("Name", struct person, name, schema_string),
	SCHEMA_FIELD("Home", struct person, home, schema_address),
};
static const struct schema schema_person = SCHEMA_RECORD_OF(struct person, person_fields);

static const struct schema_field message_fields[] = {
	SCHEMA_FIELD("Id", struct message, id, schema_int32),
	SCHEMA_FIELD("Kind", struct message, kind, schema_string),
	SCHEMA_FIELD("Success", struct message, success, schema_bool),
	SCHEMA_FIELD("TraceId", struct message, trace_id, schema_string),
};
static const struct schema schema_message = SCHEMA_RECORD_OF(struct message, message_fields);

static const struct schema_field telemetry_fields[] = {
	SCHEMA_FIELD("SensorId", struct telemetry, sensor_id, schema_int32),
	SCHEMA_FIELD("Timestamp", struct telemetry, timestamp, schema_int64),
	SCHEMA_FIELD("Temperature", struct telemetry, temperature, schema_double),
	SCHEMA_FIELD("Humidity", struct telemetry, humidity, schema_double),
	SCHEMA_FIELD("Voltage", struct telemetry, voltage, schema_double),
	SCHEMA_FIELD("RetryCount", struct telemetry, retry_count, schema_int32),
	SCHEMA_FIELD("Sequence", struct telemetry, sequence, schema_uint64),
	SCHEMA_FIELD("Healthy", struct telemetry, healthy, schema_bool),
};
static const struct schema schema_telemetry = SCHEMA_RECORD_OF(struct telemetry, telemetry_fields);

static const struct schema_field article_fields[] = {
	SCHEMA_FIELD("Id", struct article, id, schema_int32),
	SCHEMA_FIELD("Slug", struct article, slug, schema_string),
	SCHEMA_FIELD("Title", struct article, title, schema_string),
	SCHEMA_FIELD("Body", struct article, body, schema_string),
	SCHEMA_FIELD("Tags", struct article, tags, schema_strings),
	SCHEMA_FIELD("Author", struct article, author, schema_person),
};
static const struct schema schema_article = SCHEMA_RECORD_OF(struct article, article_fields);

static const struct schema_field flat_fields[] = {
	SCHEMA_FIELD("Id", struct flat, id, schema_int32),
	SCHEMA_FIELD("Name", struct flat, name, schema_string),
	SCHEMA_FIELD("Code", struct flat, code, schema_string),
	SCHEMA_FIELD("Enabled", struct flat, enabled, schema_bool),
	SCHEMA_FIELD("Score", struct flat, score, schema_double),
};
static const struct schema schema_flat = SCHEMA_RECORD_OF(struct flat, flat_fields);

const char *const shape_names[SHAPE_COUNT] = {
	[SHAPE_PERSON] = "person",   [SHAPE_MESSAGE] = "message", [SHAPE_TELEMETRY] = "telemetry",
	[SHAPE_ARTICLE] = "article", [SHAPE_STRING] = "string",	  [SHAPE_FLAT] = "flat",
};

const struct schema shape_lists[SHAPE_COUNT] = {
	[SHAPE_PERSON] = SCHEMA_LIST_OF(schema_person),
	[SHAPE_MESSAGE] = SCHEMA_LIST_OF(schema_message),
	[SHAPE_TELEMETRY] = SCHEMA_LIST_OF(schema_telemetry),
	[SHAPE_ARTICLE] = SCHEMA_LIST_OF(schema_article),
	[SHAPE_STRING] = SCHEMA_LIST_OF(schema_string),
	[SHAPE_FLAT] = SCHEMA_LIST_OF(schema_flat),
};
