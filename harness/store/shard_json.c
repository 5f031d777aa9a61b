#include "store/shard_json.h"

#include "model/shard.h"

static const struct field shard_fields[] = {
	{ "index", &field_int, offsetof(struct shard, index) },
	{ "count", &field_int, offsetof(struct shard, count) },
	{ "matrix_cases", &field_int, offsetof(struct shard, matrix_cases) },
	{ "matrix", &field_text, offsetof(struct shard, matrix) },
	{ 0 },
};

static json_t *write_shard(const void *member)
{
	const struct shard *shard = member;
	return shard->count ? fields_write(shard_fields, shard) : json_null();
}

static struct error *read_shard(const json_t *object, void *member)
{
	struct shard *shard = member;
	TRY(fields_read(shard_fields, object, shard));
	if (!shard->index || shard->index > shard->count || shard->count > SHARD_MOST)
		return error_new(FAULT_INPUT, "there is no shard %d of %d", shard->index,
				 shard->count);
	return shard->matrix ? NULL : error_new(FAULT_INPUT, "\"matrix\" is missing");
}

const struct field_type field_shard = { .write = write_shard, read_shard };
