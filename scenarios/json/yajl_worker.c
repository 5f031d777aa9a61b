// The peer of our-parser-scan-bytes. It too unescapes strings, and leaves numbers as text.
#include "workload.h"

#include <yajl/yajl_parse.h>

static int count_object(void *data)
{
	struct tokens *tokens = data;
	tokens->objects++;
	return 1;
}

static int count_array(void *data)
{
	struct tokens *tokens = data;
	tokens->arrays++;
	return 1;
}

static int count_key(void *data, __attribute__((unused)) const unsigned char *text, size_t size)
{
	struct tokens *tokens = data;
	tokens->keys++;
	tokens->text_bytes += size;
	return 1;
}

static int count_string(void *data, __attribute__((unused)) const unsigned char *text, size_t size)
{
	struct tokens *tokens = data;
	tokens->strings++;
	tokens->text_bytes += size;
	return 1;
}

static int count_number(void *data, __attribute__((unused)) const char *text, size_t size)
{
	struct tokens *tokens = data;
	tokens->numbers++;
	tokens->text_bytes += size;
	return 1;
}

static int count_boolean(void *data, __attribute__((unused)) int value)
{
	struct tokens *tokens = data;
	tokens->booleans++;
	return 1;
}

static int count_null(void *data)
{
	struct tokens *tokens = data;
	tokens->nulls++;
	return 1;
}

static const char *scan(struct workload *work)
{
	static const yajl_callbacks callbacks = {
		.yajl_start_map = count_object,
		.yajl_start_array = count_array,
		.yajl_map_key = count_key,
		.yajl_string = count_string,
		.yajl_number = count_number,
		.yajl_boolean = count_boolean,
		.yajl_null = count_null,
	};
	work->tokens = (struct tokens){ 0 };
	// yajl cannot reset a parser, so each document needs its own.
	yajl_handle parser = yajl_alloc(&callbacks, NULL, &work->tokens);
	const unsigned char *bytes = (const unsigned char *)work->json.bytes;
	yajl_status status = yajl_parse(parser, bytes, work->json.size);
	if (status == yajl_status_ok)
		status = yajl_complete_parse(parser);
	yajl_free(parser);
	return status == yajl_status_ok ? NULL : "yajl cannot parse the text";
}

HP_OPERATION(yajl_scan_bytes, c)
{
	struct workload work = workload_open(c);
	workload_measure(&work, scan);
	workload_finish_tokens(&work);
}

HP_MAIN()
