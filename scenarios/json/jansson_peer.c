#include "jansson_peer.h"

#include <jansson.h>
#include <string.h>

static bool fill(const struct schema *schema, void *value, const json_t *node, struct arena *arena);

static bool fill_string(struct string *string, const json_t *node, struct arena *arena)
{
	size_t size = json_string_length(node);
	char *copy = arena_take(arena, size);
	if (copy)
		*string = (struct string){ memcpy(copy, json_string_value(node), size), size };
	return copy;
}

static bool fill_list(const struct schema *item, struct list *list, const json_t *node,
		      struct arena *arena)
{
	list->count = json_array_size(node);
	list->items = arena_take(arena, list->count * item->size);
	bool filled = list->items;
	for (size_t i = 0; filled && i < list->count; i++)
		filled = fill(item, (char *)list->items + i * item->size, json_array_get(node, i),
			      arena);
	return filled;
}

static bool fill_record(const struct schema *schema, char *record, const json_t *node,
			struct arena *arena)
{
	memset(record, 0, schema->size);
	for (size_t i = 0; i < schema->field_count; i++) {
		const struct schema_field *field = &schema->fields[i];
		const json_t *member = json_object_get(node, field->name.bytes);
		if (member && !fill(field->schema, record + field->offset, member, arena))
			return false;
	}
	return true;
}

static bool fill(const struct schema *schema, void *value, const json_t *node, struct arena *arena)
{
	switch (schema->kind) {
	case SCHEMA_BOOL:
		*(bool *)value = json_is_true(node);
		return json_is_boolean(node);
	case SCHEMA_INT32:
		return json_is_integer(node) &&
		       !__builtin_add_overflow(json_integer_value(node), 0, (int32_t *)value);
	case SCHEMA_INT64:
		*(int64_t *)value = json_integer_value(node);
		return json_is_integer(node);
	case SCHEMA_UINT64:
		return json_is_integer(node) &&
		       !__builtin_add_overflow(json_integer_value(node), 0, (uint64_t *)value);
	case SCHEMA_DOUBLE:
		*(double *)value = json_number_value(node);
		return json_is_number(node);
	case SCHEMA_STRING:
		return json_is_string(node) && fill_string(value, node, arena);
	case SCHEMA_LIST:
		return json_is_array(node) && fill_list(schema->item, value, node, arena);
	case SCHEMA_RECORD:
		return json_is_object(node) && fill_record(schema, value, node, arena);
	}
	return false;
}

const char *jansson_peer_decode(const struct schema *schema, void *value, struct string json,
				struct arena *arena)
{
	json_t *root = json_loadb(json.bytes, json.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
	if (!root)
		return "jansson cannot parse the text";
	bool filled = fill(schema, value, root, arena);
	json_decref(root);
	return filled ? NULL : "the text does not fit the schema";
}

static json_t *build(const struct schema *schema, const void *value);

static json_t *build_list(const struct schema *item, const struct list *list)
{
	json_t *array = json_array();
	for (size_t i = 0; i < list->count; i++) {
		if (json_array_append_new(array,
					  build(item, (char *)list->items + i * item->size))) {
			json_decref(array);
			return NULL;
		}
	}
	return array;
}

static json_t *build_record(const struct schema *schema, const char *record)
{
	json_t *object = json_object();
	for (size_t i = 0; i < schema->field_count; i++) {
		const struct schema_field *field = &schema->fields[i];
		json_t *member = build(field->schema, record + field->offset);
		// The codec does not check the schema's own names either.
		if (json_object_set_new_nocheck(object, field->name.bytes, member)) {
			json_decref(object);
			return NULL;
		}
	}
	return object;
}

static json_t *build(const struct schema *schema, const void *value)
{
	const struct string *string = value;
	switch (schema->kind) {
	case SCHEMA_BOOL:
		return json_boolean(*(const bool *)value);
	case SCHEMA_INT32:
		return json_integer(*(const int32_t *)value);
	case SCHEMA_INT64:
		return json_integer(*(const int64_t *)value);
	case SCHEMA_UINT64:
		return *(const uint64_t *)value > INT64_MAX ? NULL
							    : json_integer(*(const int64_t *)value);
	case SCHEMA_DOUBLE:
		return json_real(*(const double *)value);
	case SCHEMA_STRING:
		return json_stringn(string->size ? string->bytes : "", string->size);
	case SCHEMA_LIST:
		return build_list(schema->item, value);
	case SCHEMA_RECORD:
		return build_record(schema, value);
	}
	return NULL;
}

static int append(const char *bytes, size_t size, void *data)
{
	struct buffer *out = data;
	if (!buffer_reserve(out, size))
		return -1;
	memcpy(out->bytes + out->size, bytes, size);
	out->size += size;
	return 0;
}

const char *jansson_peer_encode(const struct schema *schema, const void *value, struct buffer *out)
{
	json_t *root = build(schema, value);
	if (!root)
		return "jansson cannot hold the value";
	out->size = 0;
	int failed = json_dump_callback(root, append, out, JSON_COMPACT | JSON_ENCODE_ANY);
	json_decref(root);
	return failed ? "jansson cannot write the value" : NULL;
}
