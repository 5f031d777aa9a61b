#include "bench/rounds/job.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "bench/passes/allocation_pass.h"
#include "bench/passes/counted.h"
#include "bench/passes/digest.h"
#include "bench/timing/lanes.h"
#include "bench/timing/pair.h"
#include "bench/timing/relinked.h"

#include <string.h>

// From here on, a fresh process is too costly to start for what was not asked for.
#define SLOW_PROCESS_NS 1e9
// A first call is timed once or twice, on cold caches, so only a gross change in it is told.
#define NOTABLE_FIRST_CALL 2
#define SHORTEST_FIRST_CALL_NS 10e6

bool job_first_call_is_slower(const struct side_answer answers[SIDES], double horizon_ns,
			      double threshold)
{
	double base_ns = answers[BASE].first_call_ns, head_ns = answers[HEAD].first_call_ns;
	return head_ns > NOTABLE_FIRST_CALL * base_ns &&
	       head_ns - base_ns > fmax(threshold * horizon_ns, SHORTEST_FIRST_CALL_NS);
}

static struct error *add_answer(const struct job_context *context, struct job *job, enum side side,
				struct answer *answer, struct open_trace *trace)
{
	job->plan.at_fault = side;
	const struct launch *launch = context->launches[side];
	TRY(trace && context->foreign ? traced_run_answer(launch, answer, trace)
				      : digest_add_run(launch, answer));
	struct side_answer *kept = &job->answers[side];
	*kept = (struct side_answer){ "", answer->is_unsteady, answer->first_call_ns };
	g_strlcpy(kept->digest, answer->digest ?: "", sizeof kept->digest);
	return NULL;
}

static struct error *check_own_code(const struct job_context *context, struct job *job,
				    struct open_trace *const traces[SIDES])
{
	const struct open_trace *seen[] = { traces[BASE], traces[HEAD] };
	TRY(foreign_code_check(context->foreign, seen, &job->plan.at_fault));
	if (!foreign_code_is_in_reach(context->foreign, traces[BASE]))
		return NULL;
	for (enum side side = BASE; side < SIDES; side++) {
		SCOPED(solo_run) struct solo_run run = { .launch = context->launches[side] };
		run.plan = horizon_plan_of(run.launch, context->horizon, context->longest_ns);
		// If it fails untraced too, that shows when it is timed.
		error_free(traced_run_horizon(&run, traces[side]));
		TRY(interrupt_check());
	}
	return foreign_code_check(context->foreign, seen, &job->plan.at_fault);
}

// A second run shows whether an answer is steady. Where runs are slow, it is taken only before a
// difference is reported.
static struct error *find_answers(const struct job_context *context, struct job *job)
{
	struct answer answers[SIDES] = { 0 };
	SCOPED(open_trace) struct open_trace base = { 0 };
	SCOPED(open_trace) struct open_trace head = { 0 };
	TRY(add_answer(context, job, HEAD, &answers[HEAD], &head));
	TRY(add_answer(context, job, BASE, &answers[BASE], &base));
	if (context->foreign)
		TRY(check_own_code(context, job, (struct open_trace *[]){ &base, &head }));
	bool wants_more = answers[HEAD].run_ns < SLOW_PROCESS_NS ||
			  answers[BASE].digest != answers[HEAD].digest;
	bool doubts_first_call = job_first_call_is_slower(job->answers, 0, 0);
	for (enum side side = BASE; side < SIDES; side++)
		if ((wants_more && answers[side].digest) || doubts_first_call)
			TRY(add_answer(context, job, side, &answers[side], NULL));
	return NULL;
}

static void keep_counts(struct job *job, enum side side, const struct measurement *counted)
{
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		job->counts[side][metric] = metric_of(metric, counted);
}

// So that the report can mention a change in them. A managed runtime gives its own with each batch.
static struct error *glance_at_allocations(struct job *job)
{
	const struct pair_plan *plan = &job->plan;
	for (enum side side = BASE; side < SIDES; side++)
		if (plan->launches[side]->bench_case->program->runtime != RUNTIME_NATIVE ||
		    plan->solo[side].setup_ns + plan->ns_per_op[side] > SLOW_PROCESS_NS)
			return NULL;
	uint64_t iterations =
		counted_iterations(plan->launches[HEAD], METRIC_INSTRUCTIONS,
				   fmax(plan->ns_per_op[BASE], plan->ns_per_op[HEAD]));
	for (enum side side = BASE; side < SIDES; side++) {
		SCOPED(measurement) struct measurement *counted = measurement_new(NULL);
		const char *why_not;
		error_free(allocation_pass(plan->launches[side], iterations, counted, &why_not));
		keep_counts(job, side, counted);
	}
	return interrupt_check();
}

static struct error *settle(const struct job_context *context, struct job *job)
{
	TRY(timed_pair_settle(&job->plan, context->horizon, context->longest_ns,
			      !job->needs_machine && !context->only_counts, &job->pair));
	return context->glances_at_allocations && pair_plan_is_settled(&job->plan)
		       ? glance_at_allocations(job)
		       : NULL;
}

static struct error *count_in_turn(struct job *job)
{
	for (enum side side = BASE; side < SIDES; side++) {
		const struct launch *launch = job->plan.launches[side];
		job->plan.at_fault = side;
		SCOPED(measurement)
		struct measurement *counted = measurement_new(launch->bench_case);
		TRY(counted_take(launch, job->metric, job->counted_iterations, counted));
		keep_counts(job, side, counted);
		g_strlcpy(job->count_method, counted_method(job->metric, counted),
			  sizeof job->count_method);
	}
	return NULL;
}

// Of a runtime that gives its bytes with every batch.
static struct error *count_side_by_side(struct job *job)
{
	SCOPED(pair) struct pair pair = { .is_impatient = true, .stays = true };
	TRY(pair_open(&job->plan, &pair));
	for (enum side side = BASE; side < SIDES; side++) {
		struct batch batch;
		TRY(pair_turn(&pair, side, job->counted_iterations, &batch));
		job->counts[side][METRIC_BYTES] = batch.allocated_bytes / (double)batch.iterations;
	}
	g_strlcpy(job->count_method, counted_method(METRIC_BYTES, NULL), sizeof job->count_method);
	return pair_finish(&pair);
}

static struct error *count_pair(struct job *job)
{
	uint64_t began_ns = clock_now_ns();
	TRY(job->order.stays ? count_side_by_side(job) : count_in_turn(job));
	job->pair.figures = (struct pair_figures){
		.kind = PAIR_ALONE,
		.is_shared = job->order.is_shared,
		.spent_ns = (double)(clock_now_ns() - began_ns),
		.cost = { job->counts[BASE][job->metric], job->counts[HEAD][job->metric] },
	};
	return NULL;
}

static struct error *run_relinked(struct job *job)
{
	struct pair_plan plan = job->plan;
	plan.solo[BASE].own_files = plan.solo[HEAD].own_files = NULL;
	struct relinked sides[SIDES] = { 0 };
	uint64_t began_ns = clock_now_ns();
	struct error *err = NULL;
	for (enum side side = BASE; side < SIDES && !err; side++) {
		err = relinked_open(plan.launches[side], job->order.layout, &sides[side]);
		if (!err)
			pair_plan_set_launch(&plan, side, sides[side].launch);
	}
	job->relinking_ns = (double)(clock_now_ns() - began_ns);
	if (!err)
		err = error_wrap(timed_pair_run(&plan, job->order, &job->pair),
				 "it failed once it was relinked");
	pair_plan_cleanup(&plan);
	relinked_cleanup(&sides[BASE]);
	relinked_cleanup(&sides[HEAD]);
	return err;
}

// A program that cannot be moved is still measured.
static struct error *time_pair(struct job *job)
{
	if (job->order.layout) {
		SCOPED(error) struct error *err = run_relinked(job);
		if (!err || interrupt_signal())
			return g_steal_pointer(&err);
		g_snprintf(job->one_layout, sizeof job->one_layout, "%.*s",
			   (int)strcspn(err->message, "\n"), err->message);
		job->order.layout = 0;
	}
	return timed_pair_run(&job->plan, job->order, &job->pair);
}

static struct error *run(const struct job_context *context, struct job *job)
{
	if (job->task == TASK_ANSWERS)
		return find_answers(context, job);
	if (job->task == TASK_SETTLE)
		return settle(context, job);
	if (job->metric == METRIC_TIME || job->metric == METRIC_MEMORY)
		return time_pair(job);
	return count_pair(job);
}

static struct error *run_in_lane(const struct job_context *context, struct job *job)
{
	struct launch *const *launches = context->launches;
	// An error quotes the log, which so must not hold another lane's output.
	char *log_path = g_strdup_printf("%s.%d", launches[HEAD]->log_path, getpid());
	for (enum side side = BASE; side < SIDES; side++) {
		launches[side]->log_path = log_path;
		for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
			job->counts[side][metric] = NAN;
	}
	pair_plan_enter_lane(&job->plan);
	struct error *err = run(context, job);
	unlink(log_path);
	return err;
}

struct error *job_run(void *context, void *job)
{
	struct error *err;
	do
		err = run_in_lane(context, job);
	while (!err && pair_has_stayed() && (context = lanes_stay()));
	pair_dismiss();
	return err;
}
