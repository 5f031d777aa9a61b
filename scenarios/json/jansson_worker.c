// The peers of serialize and deserialize-bytes.
#include "jansson_peer.h"
#include "workload.h"

static const char *encode(struct workload *work)
{
	return jansson_peer_encode(work->schema, &work->value, &work->text);
}

static const char *decode(struct workload *work)
{
	arena_reset(&work->arena);
	return jansson_peer_decode(work->schema, &work->value, work->json, &work->arena);
}

HP_OPERATION(jansson_serialize, c)
{
	struct workload work = workload_open(c);
	workload_require(&work, decode(&work));
	workload_measure(&work, encode);
	workload_finish_text(&work);
}

HP_OPERATION(jansson_deserialize, c)
{
	struct workload work = workload_open(c);
	workload_measure(&work, decode);
	workload_finish_value(&work);
}

HP_MAIN()
