#include "bench/compare/failure.h"

#include "base/interrupt.h"
#include "bench/passes/counted.h"
#include "bench/passes/digest.h"

#include <errno.h>
#include <string.h>

void failure_mark_unmeasured(struct case_change *change, struct error *why)
{
	change->verdict = VERDICT_SKIPPED;
	case_change_explain(change, "Not measured: %s", build_cache_failure_text(why));
}

void failure_mark_broken(const struct comparison_side sides[SIDES], const struct match *match,
			 struct case_change *change)
{
	enum side side = match_broken(match, HEAD) ? HEAD : BASE;
	struct error *err = error_wrap(error_copy(match_broken(match, side)), "%s (%s)",
				       side_names[side], sides[side].label);
	if (side == HEAD) {
		change->verdict = VERDICT_FAILED;
		change->sides[HEAD]->failure = build_cache_failure_text(err);
		case_change_explain(change, "%s", change->sides[HEAD]->failure);
		return;
	}
	change->sides[HEAD] = measurement_copy(change->sides[BASE]);
	failure_mark_unmeasured(change, err);
	case_change_explain(change, "Only base is broken. To let the change that mends it pass, "
				    "give compare --accept PATTERN.");
}

// Whether BASE declares the case with other parameters or another input.
static bool was_edited(const struct compared_case *compared, struct build_cache *builds)
{
	const struct bench_case *base = compared->match->declared[BASE],
				*head = compared->match->declared[HEAD];
	if (!params_equal(base->params, base->param_count, head->params, head->param_count))
		return true;
	const struct input *before;
	SCOPED(error)
	struct error *err =
		build_cache_input(builds, compared->gate->projects[BASE], base, &before);
	return !err &&
	       (before ? before->digest : NULL) != compared->change->sides[HEAD]->input_digest;
}

static struct error *try_once(struct build_cache *builds, struct project *project,
			      const struct bench_case *bench_case)
{
	struct launch *launch = NULL;
	TRY(build_cache_launch(builds, project, project, bench_case, &launch));
	struct error *err = digest_try(launch);
	build_cache_release(builds, launch);
	return err;
}

// A BASE that fails on its own scenario too is broken, whatever HEAD has edited.
static bool base_rejects_the_edit(const struct compared_case *compared, struct build_cache *builds)
{
	const struct gate_case *gate = compared->gate;
	if (gate->plan.at_fault != BASE || gate->has_answers || !gate->context.launches[BASE] ||
	    !was_edited(compared, builds))
		return false;
	SCOPED(error)
	struct error *err = try_once(builds, gate->projects[BASE], compared->match->declared[BASE]);
	return !err;
}

static void note_failure(struct measurement *measurement, struct error *err)
{
	measurement->is_skipped = err->is_skip;
	measurement->failure = build_cache_failure_text(err);
}

// Takes the error with which one side was skipped, and asks the other.
static void settle_skip(struct compared_case *compared, struct error *skip)
{
	const struct gate_case *gate = compared->gate;
	struct case_change *change = compared->change;
	enum side side = gate->plan.at_fault, other = side_other(side);
	note_failure(change->sides[side], skip);
	// Some reasons show only once the batches are long.
	SCOPED(solo_run) struct solo_run alone = { .launch = gate->context.launches[other] };
	if (alone.launch)
		alone.plan = horizon_plan_of(alone.launch, gate->goal.horizon, 0);
	struct process_times times;
	struct error *err =
		alone.launch ? solo_run_process(&alone, NULL, &times) : interrupt_check();
	if (err && interrupt_signal()) {
		change->sides[side]->is_skipped = false;
		change->sides[side]->failure = NULL;
		failure_mark_unmeasured(change, err);
		return;
	}
	if (err)
		note_failure(change->sides[other], err);
	if (!case_change_settle_skip(change)) {
		change->verdict = VERDICT_FAILED;
		case_change_explain(change, "%s: %s", side_names[HEAD],
				    change->sides[HEAD]->failure);
	}
}

void failure_describe(struct compared_case *compared, struct build_cache *builds,
		      bool may_be_edited)
{
	struct gate_case *gate = compared->gate;
	struct case_change *change = compared->change;
	const struct comparison_side *sides = gate->context.sides;
	struct error *err = g_steal_pointer(&gate->failure);
	// It fails to open again just as it did at first.
	enum side side = gate->plan.at_fault;
	error_free(interrupt_check() ?: gate_case_open(gate, builds));
	gate->plan.at_fault = side;
	if (err->is_skip) {
		settle_skip(compared, err);
		return;
	}
	bool is_of_input = err->fault == FAULT_INPUT;
	if (is_of_input && sides[HEAD].checkout &&
	    strstr(err->message, checkout_top(sides[HEAD].checkout)) &&
	    strstr(err->message, g_strerror(ENOENT)))
		error_hint(err,
			   "head is a fresh checkout, which has no file that git ignores; commit "
			   "the input, give its absolute path, or build in place with: compare "
			   "BASE .");
	const char *failure = build_cache_failure_text(err);
	if (may_be_edited && base_rejects_the_edit(compared, builds)) {
		change->verdict = VERDICT_ADDED;
		g_clear_pointer(&change->sides[BASE], measurement_free);
		case_change_explain(change, "The base rejects the input that head edited: %s",
				    failure);
		return;
	}
	change->verdict = VERDICT_FAILED;
	change->sides[side]->failure = failure;
	case_change_explain(change, "%s (%s): %s", side_names[side], sides[side].label, failure);
	if (sides[side].checkout && !gate->context.launches[side] && !is_of_input &&
	    !interrupt_signal())
		case_change_explain(change,
				    "It was built in a fresh checkout, which has no file that "
				    "git ignores or, for a revision, that was not committed.");
}

void failure_try_added(const struct comparison_side *head, struct build_cache *builds,
		       const struct match *match, struct case_change *change)
{
	struct error *err =
		interrupt_check() ?: try_once(builds, head->project, match->declared[HEAD]);
	if (err && interrupt_signal())
		failure_mark_unmeasured(change, err);
	else if (err)
		note_failure(change->sides[HEAD], err);
}

void failure_mark_uncounted(const struct match *match, enum metric metric,
			    struct case_change *change)
{
	for (enum side side = BASE; side < SIDES; side++) {
		struct error *skip = counted_check(match->declared[side]->program, metric);
		if (skip)
			note_failure(change->sides[side], skip);
	}
	case_change_settle_skip(change);
}
