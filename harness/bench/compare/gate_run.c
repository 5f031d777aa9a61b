#include "bench/compare/gate_run.h"

#include "base/interrupt.h"
#include "bench/compare/caveats.h"
#include "bench/compare/cross_check.h"
#include "bench/compare/failure.h"
#include "bench/compare/figures.h"
#include "bench/explain/allocation_search.h"
#include "bench/plan/fingerprint.h"
#include "bench/rounds/scheduler.h"
#include "report/text/change_text.h"
#include "report/text/progress.h"

#include <string.h>

struct gate_run {
	const struct compare_request *request;
	const struct comparison *comparison;
	struct compared_case *cases;
	struct gate_case **gates;
	struct scheduler scheduler;
};

static void gate_run_cleanup(struct gate_run *run)
{
	scheduler_cleanup(&run->scheduler);
	for (unsigned i = 0; i < run->scheduler.count; i++)
		gate_case_free(run->gates[i]);
	g_free(run->gates);
	g_free(run->cases);
}

// Both sides get HEAD's scenario, so that an edit of it is never taken for a regression.
static struct gate_case *new_gate_case(const struct gate_run *run, struct compared_case *compared)
{
	const struct compare_request *request = run->request;
	const struct bench_case *base = compared->match->declared[BASE],
				*head = compared->match->declared[HEAD];
	const struct settings *settings = request->settings;
	struct gate_goal goal = {
		.metrics = request->metrics,
		.glances_at_allocations = !(request->metrics & (METRIC_BIT(METRIC_ALLOCATIONS) |
								METRIC_BIT(METRIC_BYTES))),
		.threshold = compared->change->threshold,
		.budget_ns = settings->compare.budget_ns,
		.layouts = head->layouts,
		.horizon = { settings->compare.horizon, request->is_horizon_typed },
		.schedule = head->schedule && !request->is_schedule_typed
				    ? head->schedule
				    : settings->compare.schedule,
	};
	struct gate_case *gate =
		gate_case_new((const struct bench_case *[]){ head, head },
			      (const struct program *[]){ base->program, head->program }, goal);
	gate->context.sides = request->sides;
	gate->owner = compared;
	for (enum side side = BASE; side < SIDES; side++) {
		gate->projects[side] = request->sides[side].project;
		compared->change->sides[side] = measurement_new(&gate->cases[side]);
	}
	return gate;
}

static void announce(const struct gate_run *run, const struct compared_case *compared)
{
	g_autoptr(GString) text = g_string_new(NULL);
	if (case_change_worst_verdict(compared->change) == VERDICT_SLOWER)
		change_text_sentences(text, run->comparison, compared->change);
	if (text->len && run->scheduler.count > 1 && !interrupt_signal())
		progress_note("%s: %s", compared->gate->name, g_strchomp(text->str));
}

static void describe_case(void *context, struct gate_case *gate)
{
	struct gate_run *run = context;
	struct compared_case *compared = gate->owner;
	struct case_change *change = compared->change;
	for (enum side side = BASE; side < SIDES; side++)
		if (gate->context.launches[side])
			build_cache_describe(gate->context.launches[side], change->sides[side]);
	bool answers_differ = gate->has_answers && caveats_check_answers(gate, change);
	if (!gate->failure && figures_are_there(gate)) {
		figures_describe(gate, run->comparison->metric, change);
		caveats_add(gate, change);
		compared->awaits_culprits = !run->request->skips_culprits;
		announce(run, compared);
	} else if (!gate->failure) {
		failure_mark_unmeasured(change, interrupt_check());
	}
	if (answers_differ)
		change->verdict = VERDICT_CHANGED_RESULT;
}

// Only the first metric's profiles are kept, but each has its culprits.
static struct error *search(struct gate_run *run, struct compared_case *compared,
			    enum metric metric)
{
	struct gate_case *gate = compared->gate;
	TRY(interrupt_check());
	if (*(gate->programs[HEAD].own.company ?: ""))
		return error_new(FAULT_MEASURE, "its samples cannot be told from those of the "
						"benchmarks that run before it");
	progress_show("Finding the culprits of %s", gate->name);
	TRY(gate_case_open(gate, run->scheduler.builds));
	g_autofree char *base = project_artifact_base();
	if (metric == METRIC_TIME)
		return culprit_search_run(&gate->plan, figures_of_time(gate),
					  run->request->settings, base, compared->change);
	struct case_change view = case_change_view(compared->change, metric);
	bool is_first = metric == run->comparison->metric;
	struct case_change *change = is_first ? compared->change : &view;
	view.profiles[BASE] = view.profiles[HEAD] = NULL;
	struct error *err = allocation_search_run(
		&gate->plan, metric, gate_case_counted_iterations(gate, metric), base, change);
	for (enum side side = BASE; side < SIDES && (err || !is_first); side++)
		g_clear_pointer(&change->profiles[side], profile_free);
	compared->change->reason = change->reason;
	compared->change->stacks_folder = compared->change->stacks_folder ?: change->stacks_folder;
	return err;
}

// A verdict stands without its explanation.
static void explain_case(struct gate_run *run, struct compared_case *compared)
{
	struct case_change *change = compared->change;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		bool is_first = metric == run->comparison->metric;
		enum verdict verdict = is_first && change->verdict != VERDICT_INCONCLUSIVE
					       ? compared->gate->decisions[metric].found.verdict
					       : case_change_view(change, metric).verdict;
		bool has_culprits = metric == METRIC_TIME ? is_first
							  : metric == METRIC_ALLOCATIONS ||
								    metric == METRIC_BYTES;
		if (!has_culprits || (verdict != VERDICT_SLOWER && verdict != VERDICT_FASTER))
			continue;
		const char *folder = change->stacks_folder;
		struct error *err = search(run, compared, metric);
		if (!err)
			continue;
		change->stacks_folder = folder;
		case_change_explain(change, "No culprits: %s", build_cache_failure_text(err));
	}
	gate_case_close(compared->gate, run->scheduler.builds);
	compared->awaits_culprits = false;
}

static void describe_failure(struct gate_run *run, struct compared_case *compared)
{
	bool answers_differ = compared->change->verdict == VERDICT_CHANGED_RESULT;
	failure_describe(compared, run->scheduler.builds, !*run->request->overrides);
	gate_case_close(compared->gate, run->scheduler.builds);
	if (answers_differ)
		compared->change->verdict = VERDICT_CHANGED_RESULT;
}

// What needs the machine, between the rounds. New regressions go first, in case the time runs out.
static void explain(struct gate_run *run, bool is_last)
{
	struct compared_case *end = run->cases + run->scheduler.count;
	for (struct compared_case *one = run->cases; one < end; one++)
		if (one->gate->failure)
			describe_failure(run, one);
	for (int pass = 0; pass <= is_last; pass++)
		for (struct compared_case *one = run->cases; one < end; one++)
			if (one->awaits_culprits &&
			    (pass || ((is_last || !one->was_replayed) &&
				      case_change_worst_verdict(one->change) == VERDICT_SLOWER)))
				explain_case(run, one);
}

static struct journal *open_journal(const struct gate_run *run)
{
	const struct compare_request *request = run->request;
	if (!request->fingerprint)
		return NULL;
	g_autoptr(GString) question = g_string_new(NULL);
	g_string_printf(question, "%s\n%u %lu", request->fingerprint, request->metrics,
			request->settings->compare.budget_ns);
	for (unsigned i = 0; i < run->scheduler.count; i++) {
		const struct gate_goal *goal = &run->gates[i]->goal;
		g_string_append_printf(question, "\n%s %a %lu %lu %d %d %lu", run->gates[i]->name,
				       goal->threshold, goal->horizon.horizon.iterations,
				       goal->horizon.horizon.duration_ns, goal->horizon.is_typed,
				       goal->schedule, goal->layouts);
	}
	for (const char *const *override = request->overrides; *override; override++)
		g_string_append_printf(question, "\n%s", *override);
	g_auto(GStrv) folders = fingerprint_folders_of(request->sides);
	return journal_open(question->str, (const char *const *)folders, request->outputs);
}

struct error *gate_run(const struct compare_request *request, const struct comparison *comparison,
		       struct build_cache *builds, const GPtrArray *matches,
		       const GPtrArray *changes, size_t cases_in_all, GPtrArray *unlisted,
		       GPtrArray *journals)
{
	if (!matches->len)
		return NULL;
	SCOPED(foreign_code)
	struct foreign_code *foreign = foreign_code_open(request->sides, request->is_changed_only);
	SCOPED(gate_run)
	struct gate_run run = { request, comparison, g_new(struct compared_case, matches->len),
				.gates = g_new(struct gate_case *, matches->len) };
	for (guint i = 0; i < matches->len; i++) {
		run.cases[i] =
			(struct compared_case){ matches->pdata[i], .change = changes->pdata[i] };
		run.gates[i] = run.cases[i].gate = new_gate_case(&run, &run.cases[i]);
		run.gates[i]->context.foreign = foreign;
	}
	struct scheduler *scheduler = &run.scheduler;
	*scheduler = (struct scheduler){ run.gates,	 matches->len,
					 cases_in_all,	 request->settings->compare.jobs,
					 builds,	 .on_done = describe_case,
					 .context = &run };
	scheduler->awaits_second_opinion = unlisted && comparison->metric == METRIC_TIME;
	// A run that is stopped before its builds are done leaves an earlier journal as it is.
	scheduler->journal = interrupt_signal() ? NULL : open_journal(&run);
	struct error *err = scheduler_begin(scheduler);
	for (guint i = 0; i < matches->len; i++)
		run.cases[i].was_replayed = run.cases[i].awaits_culprits;
	if (!err) {
		// An interrupt ends each stage at once, and the rows then say so.
		error_free(scheduler_run(scheduler, CLAIM_REGRESSION));
		if (scheduler->awaits_second_opinion)
			cross_check_run(request, scheduler, run.cases,
					comparison->shard.count ? NULL : unlisted);
		scheduler->awaits_second_opinion = false;
		error_free(scheduler_run(scheduler, CLAIM_REGRESSION));
		if (!interrupt_signal())
			explain(&run, false);
		error_free(scheduler_run(scheduler, CLAIM_POOL));
		cross_check_late_skips(scheduler, run.cases);
		error_free(scheduler_run(scheduler, CLAIM_POOL));
		scheduler_end(scheduler);
		explain(&run, true);
	}
	g_ptr_array_add(journals, scheduler->journal);
	return err;
}
