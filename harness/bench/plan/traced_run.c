#include "bench/plan/traced_run.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "bench/worker/batch.h"

// Of a horizon, which is itself rounded by more.
#define NEGLIGIBLE_SHARE 0.1

struct answer_job {
	const struct launch *launch;
	struct answer *answer;
};

static struct error *run_answer(void *context)
{
	const struct answer_job *job = context;
	return digest_add_run(job->launch, job->answer);
}

struct error *traced_run_answer(const struct launch *launch, struct answer *answer,
				struct open_trace *trace)
{
	uint64_t began_ns = clock_now_ns();
	struct error *err =
		open_trace_run(trace, run_answer, &(struct answer_job){ launch, answer });
	if (!err || err->is_skip || interrupt_signal() ||
	    clock_now_ns() - began_ns >= launch->timeout_ns)
		return err;
	error_free(err);
	trace->has_missed = true;
	return digest_add_run(launch, answer);
}

struct horizon_job {
	struct solo_run *run;
	struct process_times times;
};

static struct error *run_horizon(void *context)
{
	struct horizon_job *job = context;
	return solo_run_process(job->run, NULL, &job->times);
}

struct error *traced_run_horizon(struct solo_run *run, struct open_trace *trace)
{
	struct solo_run unrun = *run;
	struct horizon_job job = { .run = run };
	TRY(open_trace_run(trace, run_horizon, &job));
	double loop_ns = batch_whole_ns(&job.times.total);
	if (!run->iterations || program_is_framework(run->launch->bench_case->program) ||
	    (unrun.plan.wanted.iterations && !run->was_cut) ||
	    open_trace_cost_ns(trace, clock_now_ns() - (uint64_t)loop_ns) <
		    NEGLIGIBLE_SHARE * loop_ns)
		return NULL;
	// The trace slowed the loop, which so got through too few iterations in its time.
	solo_run_cleanup(run);
	*run = unrun;
	TRY(run_horizon(&job));
	return run->iterations ? open_trace_run(trace, run_horizon, &job) : NULL;
}
