#include "bench/matrix/bench_job.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "bench/opinion/second_opinion.h"
#include "bench/passes/allocation_pass.h"
#include "bench/passes/counted.h"
#include "bench/passes/digest.h"
#include "bench/plan/fingerprint.h"
#include "bench/rounds/scheduler.h"
#include "bench/worker/batch.h"
#include "probe/host.h"
#include "probe/other_load.h"
#include "runtime/runtime.h"
#include "stats/count_change.h"
#include "stats/estimate.h"

#define MOST_PROCESSES 10
#define FEWEST_PROCESSES 3
#define MANAGED_PROCESSES 5 // each takes a second or so to warm
#define USUAL_BUDGET_NS 2e9
#define BASELINE_BUDGET_NS 8e9 // for a ratio that nobody typed
// The cases of a block take turns, a process at a time, so that a slow spell of the machine
// widens every interval and does not shift a few.
#define CASES_IN_A_BLOCK 16

struct entry {
	struct launch *launch;
	struct solo_run run;
	double spent_ns;
	bool includes_others;		 // a time holds waiting behind other programs
	struct measurement *measurement; // the result's
};

struct bench_job {
	const struct bench_request *request;
	const struct settings *settings;
	struct build_cache *builds;
	struct countdown countdown;
	double steps, steps_done;
};

static void entry_clear(void *pointer)
{
	struct entry *entry = pointer;
	solo_run_cleanup(&entry->run);
	launch_free(entry->launch);
}

static void add_process(struct entry *entry, const struct process_times *times)
{
	struct measurement *measurement = entry->measurement;
	const struct solo_run *run = &entry->run;
	entry->includes_others |= !batch_time_is_own(&times->total, solo_run_is_alone(run));
	double ns_per_op = process_times_per_op(times);
	GArray *figures = g_array_append_val(measurement->process_ns_per_op, ns_per_op);
	struct interval level = estimate_level((const double *)figures->data, figures->len);
	measurement->ns_per_op = level.value;
	measurement->ns_per_op_low = level.low;
	measurement->ns_per_op_high = level.high;
	measurement->gauge_ns =
		(fmax(measurement->gauge_ns, 0) * (figures->len - 1) + times->calibration_ns) /
		figures->len;
	measurement_add_peak(measurement, times->peak_rss_bytes);
	solo_run_describe(run, measurement);
	pace_describe(&times->pace, measurement);
	batch_add(&times->total, measurement);
}

static bool wants_another_process(const struct bench_job *job, const struct entry *entry)
{
	guint processes = entry->measurement->process_ns_per_op->len;
	if (processes < FEWEST_PROCESSES)
		return true;
	// Its warm-up is not charged to the budget.
	bool is_managed = runtime_warms_slowly(entry->launch->bench_case->program);
	if (is_managed && processes >= MANAGED_PROCESSES)
		return false;
	uint64_t budget_ns = job->settings->bench.budget_ns;
	return entry->spent_ns < (budget_ns ? (double)budget_ns : USUAL_BUDGET_NS);
}

static struct error *time_a_process(struct bench_job *job, struct entry *entry)
{
	if (!wants_another_process(job, entry))
		return NULL;
	struct process_times times;
	TRY(solo_run_process(&entry->run, entry->measurement->counters, &times));
	// A framework's runner takes far longer than the loop that it reports.
	entry->spent_ns += fmax(batch_whole_ns(&times.total),
				entry->measurement->framework_reason ? entry->run.life_ns : 0);
	add_process(entry, &times);
	return NULL;
}

static struct horizon_setting horizon_of(const struct bench_job *job)
{
	return (struct horizon_setting){ job->settings->bench.horizon,
					 job->request->is_horizon_typed };
}

static struct horizon_plan plan_of(const struct bench_job *job, guint index,
				   const struct launch *launch)
{
	double longest_ns = (double)job->settings->bench.budget_ns / FEWEST_PROCESSES;
	const double *horizons = job->request->horizons;
	if (!horizons || program_is_framework(launch->bench_case->program) ||
	    !(horizons[index] >= 1))
		return horizon_plan_of(launch, horizon_of(job), longest_ns);
	struct horizon_setting saved = { { .iterations = (uint64_t)horizons[index] }, true };
	return horizon_plan_of(launch, saved, 0);
}

static struct error *take_turns(struct bench_job *job, const struct bench_case *const cases[SIDES],
				struct interval *change)
{
	uint64_t usual_ns = job->request->relative_to ? 0 : BASELINE_BUDGET_NS;
	struct gate_goal goal = { .metrics = METRIC_BIT(METRIC_TIME),
				  .threshold = NAN,
				  .budget_ns = job->settings->bench.budget_ns ?: usual_ns,
				  .horizon = horizon_of(job),
				  .schedule = cases[HEAD]->schedule };
	SCOPED(gate_case)
	struct gate_case *one = gate_case_new(
		cases, (const struct program *[]){ cases[BASE]->program, cases[HEAD]->program },
		goal);
	one->projects[BASE] = one->projects[HEAD] = job->request->project;
	TRY(scheduler_run_one(one, job->builds));
	*change = one->decisions[METRIC_TIME].found.change;
	return NULL;
}

static struct error *set_against_reference(struct bench_job *job, struct entry *entry,
					   const char *operation)
{
	const struct bench_request *request = job->request;
	struct measurement *measurement = entry->measurement;
	const struct bench_case *reference;
	SCOPED(error)
	struct error *lacks_scenario = project_find_case(
		request->project, operation, measurement->scenario, request->overrides, &reference);
	if (lacks_scenario)
		return NULL;
	measurement->relative_to = text_intern(reference->operation);
	if (measurement->relative_to == measurement->operation) {
		measurement->ratio = (struct interval){ 1, 1, 1 };
		return NULL;
	}

	const struct bench_case *cases[SIDES] = { reference, entry->launch->bench_case };
	struct interval change = INTERVAL_UNKNOWN;
	struct error *err = take_turns(job, cases, &change);
	if (err && err->is_skip) {
		measurement->relative_to = NULL;
		error_free(err);
		return NULL;
	}
	TRY(error_wrap(err, "in turns with %s", reference->operation));
	measurement->ratio = (struct interval){ 1 + change.value, 1 + change.low, 1 + change.high };
	return NULL;
}

static struct error *count(const struct bench_request *request, struct entry *entry)
{
	struct measurement *measurement = entry->measurement;
	unsigned metrics = request->metrics;
	double ns_per_op = measurement_whole_ns_per_op(measurement);
	const char *why_not;
	// A runtime has given its own figure with the timed batches.
	if (!isnan(measurement->bytes_per_op))
		metrics &= ~METRIC_BIT(METRIC_BYTES);
	else if (!(metrics & (METRIC_BIT(METRIC_ALLOCATIONS) | METRIC_BIT(METRIC_BYTES))) &&
		 measurement->runtime == RUNTIME_NATIVE && !measurement->framework_reason)
		TRY(allocation_pass(
			entry->launch,
			counted_iterations(entry->launch, METRIC_ALLOCATIONS, ns_per_op),
			measurement, &why_not));
	for (enum metric metric = METRIC_INSTRUCTIONS; metric <= METRIC_BYTES; metric++) {
		if (!(metrics & METRIC_BIT(metric)))
			continue;
		uint64_t iterations = counted_iterations(entry->launch, metric, ns_per_op);
		do
			TRY(counted_take(entry->launch, metric, iterations, measurement));
		while (request->repeats_counts && count_wants_more(&measurement->repeats[metric]));
	}
	return NULL;
}

static struct error *measure_the_rest(struct bench_job *job, struct entry *entry)
{
	struct measurement *measurement = entry->measurement;
	struct answer answer;
	TRY(digest_answer(entry->launch, &answer));
	measurement->result_digest = answer.digest;

	TRY(count(job->request, entry));
	const char *reference = job->request->relative_to ?: entry->launch->bench_case->baseline;
	return reference ? set_against_reference(job, entry, reference) : NULL;
}

// A mistake in a scenario file, or Ctrl-C, ends the job. Anything else fails one case.
static struct error *note_failure(struct entry *entry, struct error *err)
{
	if (!err || err->fault == FAULT_INPUT || interrupt_signal())
		return err;
	// Figures of a worker that went wrong are not figures of the operation.
	if (entry->launch && !entry->measurement->relative_to) {
		entry->measurement->ns_per_op = NAN;
		entry->measurement->ns_per_op_low = entry->measurement->ns_per_op_high = NAN;
		g_array_set_size(entry->measurement->process_ns_per_op, 0);
		g_array_set_size(entry->measurement->counters, 0);
	}
	entry->measurement->is_skipped = err->is_skip;
	entry->measurement->failure = build_cache_failure_text(err);
	return NULL;
}

static void show_progress(struct bench_job *job, const char *operation, const char *scenario)
{
	g_autofree char *name = case_name(operation, scenario);
	countdown_show(&job->countdown, job->steps_done / job->steps, name);
}

static struct error *for_each(struct bench_job *job, GArray *entries, double steps,
			      struct error *(*step)(struct bench_job *, struct entry *))
{
	for (guint i = 0; i < entries->len; i++, job->steps_done += steps) {
		struct entry *entry = &g_array_index(entries, struct entry, i);
		show_progress(job, entry->measurement->operation, entry->measurement->scenario);
		if (!entry->measurement->failure)
			TRY(note_failure(entry, step(job, entry)));
	}
	return NULL;
}

static double steps_of_the_rest(const struct bench_request *request)
{
	return request->relative_to ? MOST_PROCESSES : 2;
}

static struct error *run_block(struct bench_job *job, const GPtrArray *cases, guint first,
			       struct result *result)
{
	const struct bench_request *request = job->request;
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	g_array_set_clear_func(entries, entry_clear);
	for (guint i = first; i < MIN(first + CASES_IN_A_BLOCK, cases->len); i++) {
		const struct bench_case *bench_case = cases->pdata[i];
		show_progress(job, bench_case->operation, bench_case->scenario);
		struct entry entry = { .measurement = measurement_new(bench_case) };
		g_ptr_array_add(result->cases, entry.measurement);
		TRY(note_failure(&entry,
				 build_cache_launch(job->builds, request->project, request->project,
						    bench_case, &entry.launch)));
		if (entry.launch) {
			entry.run.launch = entry.launch;
			entry.run.plan = plan_of(job, i, entry.launch);
			build_cache_describe(entry.launch, entry.measurement);
		}
		g_array_append_val(entries, entry);
	}
	struct other_load_mark mark = other_load_mark(NULL);
	for (int process = 0; process < MOST_PROCESSES; process++)
		TRY(for_each(job, entries, 1, time_a_process));
	double crowded = other_load_since(&mark);
	for (guint i = 0; i < entries->len; i++) {
		struct entry *entry = &g_array_index(entries, struct entry, i);
		entry->measurement->crowded = entry->includes_others ? crowded : NAN;
	}
	return for_each(job, entries, steps_of_the_rest(request), measure_the_rest);
}

static struct error *run_cases(struct bench_job *job, const GPtrArray *cases, struct result *result)
{
	for (guint first = 0; first < cases->len; first += CASES_IN_A_BLOCK) {
		TRY(run_block(job, cases, first, result));
		build_cache_clear_inputs(job->builds);
	}
	return NULL;
}

static struct error *run_one(struct bench_job *job, const struct bench_case *bench_case,
			     struct result *result)
{
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	g_ptr_array_add(cases, (void *)bench_case);
	job->steps += MOST_PROCESSES + steps_of_the_rest(job->request);
	return run_cases(job, cases, result);
}

// Its new measurement takes the old one's place.
static struct error *take_opinion(struct bench_job *job, const struct checked_case *checked,
				  struct result *result)
{
	guint place = GPOINTER_TO_UINT(checked->owner);
	struct bench_case own = *checked->cases[HEAD];
	struct program program =
		program_for_framework(own.program, checked->reason, checked->company);
	own.program = &program;
	if (checked->reason) {
		TRY(run_one(job, &own, result));
		g_ptr_array_remove_index_fast(result->cases, place);
	}
	struct measurement *measurement = result->cases->pdata[place];
	measurement->framework_ns_per_op = checked->theirs[HEAD];
	measurement->framework_remark = checked->remark;
	measurement->reported = checked->reported[HEAD];
	return NULL;
}

// The request's cases start at that place in the result.
static struct error *cross_check(struct bench_job *job, guint first, struct result *result)
{
	const struct bench_request *request = job->request;
	g_autoptr(GArray) checked = g_array_new(FALSE, FALSE, sizeof(struct checked_case));
	for (guint i = 0; i < request->cases->len; i++) {
		const struct measurement *measured = result->cases->pdata[first + i];
		struct checked_case one = { { NULL, request->cases->pdata[i] },
					    { NAN, measured->ns_per_op },
					    measured->is_skipped ? measured->failure : NULL,
					    measurement_has_failed(measured),
					    .owner = GUINT_TO_POINTER(first + i),
					    .untimed = { NAN, measured->untimed_ns_per_op } };
		if (second_opinion_covers(one.cases[HEAD]))
			g_array_append_val(checked, one);
	}
	if (!checked->len)
		return NULL;
	const struct bench_case *any = g_array_index(checked, struct checked_case, 0).cases[HEAD];
	g_autofree char *build =
		fingerprint_build(&(struct comparison_side){ .root = (char *)any->program->root },
				  (const char *[]){ NULL });
	g_autoptr(GPtrArray) unlisted = g_ptr_array_new_with_free_func(g_free);
	TRY(second_opinion_take(
		&(struct second_opinion){ { NULL, request->project },
					  { NULL, build },
					  job->builds,
					  checked,
					  request->adds_unlisted ? unlisted : NULL }));
	for (guint i = 0; i < checked->len; i++)
		TRY(take_opinion(job, &g_array_index(checked, struct checked_case, i), result));
	for (guint i = 0; i < unlisted->len; i++)
		TRY(run_one(job, &((struct unlisted_case *)unlisted->pdata[i])->cases[HEAD],
			    result));
	return NULL;
}

struct error *bench_job_run(const struct bench_request *request, struct result *result)
{
	const struct settings *settings = project_settings(request->project);
	SCOPED(build_cache) struct build_cache *builds = NULL;
	TRY(build_cache_open(settings, &builds));
	struct bench_job job = {
		.request = request,
		.settings = settings,
		.builds = builds,
		.countdown = countdown_start(),
		.steps = request->cases->len * (MOST_PROCESSES + steps_of_the_rest(request)),
	};
	host_read("", &result->host);
	struct host_load before = host_load_read("");
	guint earlier = result->cases->len;
	TRY(run_cases(&job, request->cases, result));
	TRY(cross_check(&job, earlier, result));
	result->host.load = host_load_between(before, host_load_read(""));
	return NULL;
}
