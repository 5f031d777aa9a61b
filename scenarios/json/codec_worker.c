// The operations of the suite's own codec.
#include "codec.h"
#include "typed.h"
#include "workload.h"

static const char *encode(struct workload *work)
{
	return codec_encode(work->schema, &work->value, &work->text);
}

static const char *decode(struct workload *work)
{
	arena_reset(&work->arena);
	return codec_decode(work->schema, &work->value, work->json, &work->arena);
}

static const char *decode_typed(struct workload *work)
{
	arena_reset(&work->arena);
	if (work->bare)
		return typed_decode_message(&work->value.message, work->json, &work->arena);
	return typed_decode_list(work->shape, &work->value.list, work->json, &work->arena);
}

static const char *scan(struct workload *work)
{
	arena_reset(&work->arena);
	return codec_scan(&work->tokens, work->json, &work->arena);
}

HP_OPERATION(serialize, c)
{
	struct workload work = workload_open(c);
	workload_require(&work, decode(&work));
	workload_measure(&work, encode);
	workload_finish_text(&work);
}

HP_OPERATION(deserialize_bytes, c)
{
	struct workload work = workload_open(c);
	workload_measure(&work, decode);
	workload_finish_value(&work);
}

HP_OPERATION(typed_experiment_deserialize_bytes, c)
{
	struct workload work = workload_open(c);
	workload_measure(&work, decode_typed);
	workload_finish_value(&work);
}

HP_OPERATION(our_parser_scan_bytes, c)
{
	struct workload work = workload_open(c);
	workload_measure(&work, scan);
	workload_finish_tokens(&work);
}

HP_MAIN()
