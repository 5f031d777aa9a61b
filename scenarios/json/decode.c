#include "reader.h"

#include <string.h>

static void decode_value(struct reader *reader, const struct schema *schema, void *value);

// Members mostly come in the schema's order, so the search starts after the last one found.
static const struct schema_field *find_field(const struct schema *schema, struct string key,
					     size_t *next)
{
	size_t index = *next;
	for (size_t tried = 0; tried < schema->field_count; tried++, index++) {
		if (index == schema->field_count)
			index = 0;
		const struct schema_field *field = &schema->fields[index];
		if (field->name.size == key.size &&
		    !memcmp(field->name.bytes, key.bytes, key.size)) {
			*next = index + 1;
			return field;
		}
	}
	return NULL;
}

static void decode_record(struct reader *reader, const struct schema *schema, char *record)
{
	size_t next = 0;
	memset(record, 0, schema->size);
	READER_EACH_MEMBER(reader) {
		const struct schema_field *field = find_field(schema, reader_key(reader), &next);
		if (field)
			decode_value(reader, field->schema, record + field->offset);
		else
			reader_skip(reader);
	}
}

static void decode_list(struct reader *reader, const struct schema *schema, struct list *list)
{
	*list = (struct list){ 0 };
	READER_EACH_ITEM(reader) {
		void *item = reader_append(reader, list, schema->item->size);
		if (item)
			decode_value(reader, schema->item, item);
	}
}

static void decode_value(struct reader *reader, const struct schema *schema, void *value)
{
	switch (schema->kind) {
	case SCHEMA_BOOL:
		*(bool *)value = reader_bool(reader);
		break;
	case SCHEMA_INT32:
		*(int32_t *)value = reader_int32(reader);
		break;
	case SCHEMA_INT64:
		*(int64_t *)value = reader_int64(reader);
		break;
	case SCHEMA_UINT64:
		*(uint64_t *)value = reader_uint64(reader);
		break;
	case SCHEMA_DOUBLE:
		*(double *)value = reader_double(reader);
		break;
	case SCHEMA_STRING:
		*(struct string *)value = reader_string(reader);
		break;
	case SCHEMA_LIST:
		decode_list(reader, schema, value);
		break;
	case SCHEMA_RECORD:
		decode_record(reader, schema, value);
		break;
	}
}

const char *codec_decode(const struct schema *schema, void *value, struct string json,
			 struct arena *arena)
{
	struct reader reader = reader_start(json, arena);
	decode_value(&reader, schema, value);
	return reader_finish(&reader);
}
