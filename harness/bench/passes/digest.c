#include "bench/passes/digest.h"

#include "base/clock.h"
#include "bench/worker/batch.h"
#include "bench/worker/cpus.h"

static struct error *digest_once(const struct launch *launch, const char **digest, double *call_ns)
{
	cpu_set_t cpus;
	TRY(cpus_declared(launch->bench_case->program, &cpus));
	SCOPED(worker) struct worker *worker = NULL;
	TRY(worker_start(launch, (struct worker_options){ .cpus = &cpus, .wants_result = true },
			 &worker));
	struct batch batch;
	TRY(worker_run(worker, 1, NULL, &batch));
	TRY(worker_finish(worker));
	*call_ns = batch_time_ns(&batch, batch.cpu_ns <= batch.elapsed_ns);
	*digest = worker_result_digest(worker);
	return NULL;
}

struct error *digest_add_run(const struct launch *launch, struct answer *answer)
{
	uint64_t began_ns = clock_now_ns();
	const char *digest;
	double call_ns;
	TRY(digest_once(launch, &digest, &call_ns));
	answer->first_call_ns = answer->runs ? fmin(answer->first_call_ns, call_ns) : call_ns;
	answer->is_unsteady |= answer->runs++ && digest != answer->digest;
	answer->digest = answer->is_unsteady ? NULL : digest;
	answer->run_ns = (double)(clock_now_ns() - began_ns);
	return NULL;
}

struct error *digest_answer(const struct launch *launch, struct answer *answer)
{
	*answer = (struct answer){ 0 };
	if (!launch->bench_case->program->is_command)
		TRY(digest_add_run(launch, answer));
	return answer->digest ? digest_add_run(launch, answer) : NULL;
}

struct error *digest_try(const struct launch *launch)
{
	return digest_add_run(launch, &(struct answer){ 0 });
}
