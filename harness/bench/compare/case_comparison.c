#include "bench/compare/case_comparison.h"

#include "base/interrupt.h"
#include "base/quantity.h"
#include "bench/compare/answer_check.h"
#include "bench/compare/count_comparison.h"
#include "bench/compare/time_comparison.h"
#include "bench/passes/digest.h"
#include "bench/plan/self_timing.h"
#include "stats/count_change.h"

#include <errno.h>
#include <string.h>

static void case_comparison_cleanup(struct case_comparison *compared)
{
	case_pair_cleanup(&compared->case_pair);
}

static struct error *prepare(struct case_comparison *compared, enum side side)
{
	const struct comparison_side *sides = compared->comparer->sides;
	TRY(case_pair_launch(&compared->case_pair, side, compared->comparer->builds,
			     sides[side].project, sides[HEAD].project));
	build_cache_describe(compared->case_pair.launches[side], compared->change->sides[side]);
	return NULL;
}

static void explain_horizon(struct case_change *change)
{
	const struct measurement *base = change->sides[BASE], *head = change->sides[HEAD];
	if (base->horizon_was_cut)
		case_change_explain(change,
				    "The budget cut the horizon short at %s iterations, so a later "
				    "cost would be missed. Raise --budget to cover it all.",
				    quantity_count(base->horizon_iterations).text);
	if (head->horizon_iterations != base->horizon_iterations)
		case_change_explain(change,
				    "The sides are so far apart that base was timed over %s "
				    "iterations, and head over %s.",
				    quantity_count(base->horizon_iterations).text,
				    quantity_count(head->horizon_iterations).text);
}

// Time goes first, since the rest can use its processes.
static struct error *compare_metrics(struct case_comparison *compared)
{
	const struct comparer *comparer = compared->comparer;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		if (!(comparer->metrics & METRIC_BIT(metric)))
			continue;
		struct case_change view = case_change_view(compared->change, metric);
		struct case_change *change = metric == comparer->metric ? compared->change : &view;
		if (metric == METRIC_TIME)
			TRY(time_comparison_run(compared, change));
		else if (metric == METRIC_MEMORY)
			TRY(count_comparison_memory(compared, change));
		else
			TRY(count_comparison_run(compared, metric, change));
		if (change == &view)
			case_change_keep_view(compared->change, metric, &view);
	}
	if (comparer->metrics != METRIC_BIT(METRIC_INSTRUCTIONS))
		explain_horizon(compared->change);
	TRY(count_comparison_add_allocations(compared));
	count_change_note_others(comparer->metrics, compared->change);
	return NULL;
}

// Whether BASE declares the case with other parameters or another input.
static bool was_edited(const struct case_comparison *compared)
{
	const struct bench_case *base = compared->match->declared[BASE],
				*head = compared->match->declared[HEAD];
	if (!params_equal(base->params, base->param_count, head->params, head->param_count))
		return true;
	const struct input *before;
	SCOPED(error)
	struct error *err = build_cache_input(
		compared->comparer->builds, compared->comparer->sides[BASE].project, base, &before);
	return !err &&
	       (before ? before->digest : NULL) != compared->change->sides[HEAD]->input_digest;
}

// A BASE that fails on its own scenario too is broken, whatever HEAD has edited.
static bool base_rejects_the_edit(const struct case_comparison *compared)
{
	if (compared->case_pair.pairing.at_fault != BASE || compared->comparer->has_overrides ||
	    !was_edited(compared))
		return false;
	struct project *base = compared->comparer->sides[BASE].project;
	SCOPED(launch) struct launch *own = NULL;
	SCOPED(error)
	struct error *err = build_cache_launch(compared->comparer->builds, base, base,
					       compared->match->declared[BASE], &own);
	if (!err)
		err = digest_try(own);
	return !err;
}

// The way that the sides were declared or built may have decided the verdict.
static void check_footing(struct case_comparison *compared)
{
	struct case_change *change = compared->change;
	const struct comparison_side *sides = compared->comparer->sides;
	enum verdict verdict = case_change_worst_verdict(change);
	if (!sides[BASE].checkout != !sides[HEAD].checkout && verdict != VERDICT_INCONCLUSIVE)
		case_change_explain(change,
				    "Only %s was built in a fresh checkout, so old objects or data "
				    "files in the other's folder count. Use `compare BASE` to "
				    "build both afresh.",
				    side_names[sides[BASE].checkout ? BASE : HEAD]);
	const char *framework = self_timing_framework(compared->case_pair.launches[HEAD]);
	if (!framework)
		return;
	change->verdict = VERDICT_INCONCLUSIVE;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		change->others[metric].verdict = VERDICT_INCONCLUSIVE;
	g_array_set_size(change->culprits, 0);
	case_change_explain(
		change,
		"This command runs %s, which chooses its own iterations, so its figures "
		"say nothing of the code. Declare it as a `suite`, or fix its iterations.",
		framework);
}

static struct error *run_comparison(struct case_comparison *compared, bool *was_rejected)
{
	TRY(prepare(compared, HEAD));
	TRY(prepare(compared, BASE));
	bool answers_differ = false;
	struct error *err = answer_check(compared, &answers_differ);
	*was_rejected = err && !interrupt_signal() && base_rejects_the_edit(compared);
	TRY(err);
	err = compare_metrics(compared);
	check_footing(compared);
	if (answers_differ)
		compared->change->verdict = VERDICT_CHANGED_RESULT;
	return err;
}

static void note_failure(struct measurement *measurement, struct error *err)
{
	measurement->is_skipped = err->is_skip;
	measurement->failure = build_cache_failure_text(err);
}

// Takes the error with which one side was skipped, and asks the other.
static struct error *settle_skip(struct case_comparison *compared, struct error *skip)
{
	enum side side = compared->case_pair.pairing.at_fault, other = side_other(side);
	note_failure(compared->change->sides[side], skip);
	// Some reasons show only once the batches are long.
	SCOPED(solo_run) struct solo_run alone = { .launch = compared->case_pair.launches[other] };
	alone.plan = horizon_plan_of(alone.launch, time_comparison_goal(compared).horizon, 0);
	struct process_times times;
	struct error *err = solo_run_process(&alone, NULL, &times);
	if (interrupt_signal())
		return err;
	if (err)
		note_failure(compared->change->sides[other], err);
	if (!case_change_settle_skip(compared->change)) {
		compared->change->verdict = VERDICT_FAILED;
		case_change_explain(compared->change, "%s: %s", side_names[HEAD],
				    compared->change->sides[HEAD]->failure);
	}
	return NULL;
}

struct error *case_comparison_run(const struct comparer *comparer, const struct match *match,
				  struct case_change *change)
{
	SCOPED(case_comparison)
	struct case_comparison compared = { .comparer = comparer,
					    .match = match,
					    .change = change };
	const struct bench_case *base = match->declared[BASE], *head = match->declared[HEAD];
	case_pair_set(&compared.case_pair, (const struct bench_case *[]){ head, head },
		      (const struct program *[]){ base->program, head->program });
	for (enum side side = BASE; side < SIDES; side++)
		change->sides[side] = measurement_new(&compared.case_pair.cases[side]);

	bool was_rejected = false;
	struct error *err = run_comparison(&compared, &was_rejected);
	if (err && err->fault == FAULT_INPUT && comparer->sides[HEAD].checkout &&
	    strstr(err->message, checkout_top(comparer->sides[HEAD].checkout)) &&
	    strstr(err->message, g_strerror(ENOENT)))
		error_hint(err,
			   "head is a fresh checkout, which has no file that git ignores; commit "
			   "the input, give its absolute path, or build in place with: compare "
			   "BASE .");
	if (!err || err->fault == FAULT_INPUT || interrupt_signal())
		return err;
	if (err->is_skip)
		return settle_skip(&compared, err);
	const char *failure = build_cache_failure_text(err);
	enum side side = compared.case_pair.pairing.at_fault;
	if (was_rejected) {
		change->verdict = VERDICT_ADDED;
		g_clear_pointer(&change->sides[BASE], measurement_free);
		case_change_explain(change, "The base rejects the input that head edited: %s",
				    failure);
		return NULL;
	}
	if (change->verdict != VERDICT_CHANGED_RESULT)
		change->verdict = VERDICT_FAILED;
	change->sides[side]->failure = failure;
	case_change_explain(change, "%s (%s): %s", side_names[side], comparer->sides[side].label,
			    failure);
	if (comparer->sides[side].checkout && !compared.case_pair.launches[side])
		case_change_explain(change,
				    "It was built in a fresh checkout, which has no file that "
				    "git ignores or, for a revision, that was not committed.");
	return NULL;
}

struct error *case_comparison_try_added(const struct comparer *comparer, const struct match *match,
					struct case_change *change)
{
	struct project *head = comparer->sides[HEAD].project;
	SCOPED(launch) struct launch *launch = NULL;
	struct error *err =
		build_cache_launch(comparer->builds, head, head, match->declared[HEAD], &launch);
	if (!err)
		err = digest_try(launch);
	if (!err || err->fault == FAULT_INPUT || interrupt_signal())
		return err;
	note_failure(change->sides[HEAD], err);
	return NULL;
}
