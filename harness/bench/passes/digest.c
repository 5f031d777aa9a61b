#include "bench/passes/digest.h"

#include "bench/worker/cpus.h"

static struct error *digest_once(const struct launch *launch, const char **digest)
{
	cpu_set_t cpus;
	TRY(cpus_declared(launch->bench_case->program, &cpus));
	SCOPED(worker) struct worker *worker = NULL;
	TRY(worker_start(launch, (struct worker_options){ .cpus = &cpus, .wants_result = true },
			 &worker));
	struct batch batch;
	TRY(worker_run(worker, 1, NULL, &batch));
	TRY(worker_finish(worker));
	*digest = worker_result_digest(worker);
	return NULL;
}

struct error *digest_answer(const struct launch *launch, struct answer *answer)
{
	*answer = (struct answer){ 0 };
	const char *first = NULL, *second = NULL;
	if (!launch->bench_case->program->is_command)
		TRY(digest_once(launch, &first));
	if (first)
		TRY(digest_once(launch, &second));
	answer->is_unsteady = first != second;
	answer->digest = answer->is_unsteady ? NULL : first;
	return NULL;
}

struct error *digest_try(const struct launch *launch)
{
	const char *digest;
	return digest_once(launch, &digest);
}
