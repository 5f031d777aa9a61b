#include "typed.h"

#include "reader.h"

#include <string.h>

// With a literal name, this compiles to a few comparisons of integers.
static inline bool is(struct string key, const char *name)
{
	return key.size == strlen(name) && !memcmp(key.bytes, name, strlen(name));
}

// Inlined, so that each list calls its item's decoder directly.
__attribute__((always_inline)) static inline void
read_list(struct reader *reader, struct list *list, size_t item_size,
	  void (*read_item)(struct reader *, void *))
{
	*list = (struct list){ 0 };
	READER_EACH_ITEM(reader) {
		void *item = reader_append(reader, list, item_size);
		if (item)
			read_item(reader, item);
	}
}

static void read_string(struct reader *reader, void *value)
{
	*(struct string *)value = reader_string(reader);
}

static void read_address(struct reader *reader, void *value)
{
	struct address *address = value;
	*address = (struct address){ 0 };
	READER_EACH_MEMBER(reader) {
		struct string key = reader_key(reader);
		if (is(key, "Street"))
			address->street = reader_string(reader);
		else if (is(key, "City"))
			address->city = reader_string(reader);
		else
			reader_skip(reader);
	}
}

static void read_person(struct reader *reader, void *value)
{
	struct person *person = value;
	*person = (struct person){ 0 };
	READER_EACH_MEMBER(reader) {
		struct string key = reader_key(reader);
		if (is(key, "Id"))
			person->id = reader_int32(reader);
		else if (is(key, "Name"))
			person->name = reader_string(reader);
		else if (is(key, "Home"))
			read_address(reader, &person->home);
		else
			reader_skip(reader);
	}
}

static void read_message(struct reader *reader, void *value)
{
	struct message *message = value;
	*message = (struct message){ 0 };
	READER_EACH_MEMBER(reader) {
		struct string key = reader_key(reader);
		if (is(key, "Id"))
			message->id = reader_int32(reader);
		else if (is(key, "Kind"))
			message->kind = reader_string(reader);
		else if (is(key, "Success"))
			message->success = reader_bool(reader);
		else if (is(key, "TraceId"))
			message->trace_id = reader_string(reader);
		else
			reader_skip(reader);
	}
}

static void read_telemetry(struct reader *reader, void *value)
{
	struct telemetry *telemetry = value;
	*telemetry = (struct telemetry){ 0 };
	READER_EACH_MEMBER(reader) {
		struct string key = reader_key(reader);
		if (is(key, "SensorId"))
			telemetry->sensor_id = reader_int32(reader);
		else if (is(key, "Timestamp"))
			telemetry->timestamp = reader_int64(reader);
		else if (is(key, "Temperature"))
			telemetry->temperature = reader_double(reader);
		else if (is(key, "Humidity"))
			telemetry->humidity = reader_double(reader);
		else if (is(key, "Voltage"))
			telemetry->voltage = reader_double(reader);
		else if (is(key, "RetryCount"))
			telemetry->retry_count = reader_int32(reader);
		else if (is(key, "Sequence"))
			telemetry->sequence = reader_uint64(reader);
		else if (is(key, "Healthy"))
			telemetry->healthy = reader_bool(reader);
		else
			reader_skip(reader);
	}
}

static void read_article(struct reader *reader, void *value)
{
	struct article *article = value;
	*article = (struct article){ 0 };
	READER_EACH_MEMBER(reader) {
		struct string key = reader_key(reader);
		if (is(key, "Id"))
			article->id = reader_int32(reader);
		else if (is(key, "Slug"))
			article->slug = reader_string(reader);
		else if (is(key, "Title"))
			article->title = reader_string(reader);
		else if (is(key, "Body"))
			article->body = reader_string(reader);
		else if (is(key, "Tags"))
			read_list(reader, &article->tags, sizeof(struct string), read_string);
		else if (is(key, "Author"))
			read_person(reader, &article->author);
		else
			reader_skip(reader);
	}
}

static void read_flat(struct reader *reader, void *value)
{
	struct flat *flat = value;
	*flat = (struct flat){ 0 };
	READER_EACH_MEMBER(reader) {
		struct string key = reader_key(reader);
		if (is(key, "Id"))
			flat->id = reader_int32(reader);
		else if (is(key, "Name"))
			flat->name = reader_string(reader);
		else if (is(key, "Code"))
			flat->code = reader_string(reader);
		else if (is(key, "Enabled"))
			flat->enabled = reader_bool(reader);
		else if (is(key, "Score"))
			flat->score = reader_double(reader);
		else
			reader_skip(reader);
	}
}

const char *typed_decode_list(enum shape shape, struct list *list, struct string json,
			      struct arena *arena)
{
	struct reader reader = reader_start(json, arena);
	switch (shape) {
	case SHAPE_PERSON:
		read_list(&reader, list, sizeof(struct person), read_person);
		break;
	case SHAPE_MESSAGE:
		read_list(&reader, list, sizeof(struct message), read_message);
		break;
	case SHAPE_TELEMETRY:
		read_list(&reader, list, sizeof(struct telemetry), read_telemetry);
		break;
	case SHAPE_ARTICLE:
		read_list(&reader, list, sizeof(struct article), read_article);
		break;
	case SHAPE_STRING:
		read_list(&reader, list, sizeof(struct string), read_string);
		break;
	case SHAPE_FLAT:
		read_list(&reader, list, sizeof(struct flat), read_flat);
		break;
	case SHAPE_COUNT:
		return "unknown shape";
	}
	return reader_finish(&reader);
}

const char *typed_decode_message(struct message *message, struct string json, struct arena *arena)
{
	struct reader reader = reader_start(json, arena);
	read_message(&reader, message);
	return reader_finish(&reader);
}
