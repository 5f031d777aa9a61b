#include "job/judge_live.h"

#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/text.h"
#include "job/blame.h"
#include "job/counted.h"
#include "job/rivals.h"
#include "run/digest.h"
#include "run/duel.h"
#include "stats/sequence.h"

struct trial {
	const struct court *court;
	const struct match *match;
	struct case_change *change;
	struct rivals rivals; // HEAD's scenario, with each side's program
};

static void trial_cleanup(struct trial *trial)
{
	rivals_cleanup(&trial->rivals);
}

static struct error *prepare(struct trial *trial, enum side side)
{
	const struct contender *sides = trial->court->sides;
	TRY(rivals_launch(&trial->rivals, side, trial->court->workshop, sides[side].project,
			  sides[HEAD].project));
	workshop_describe(trial->rivals.launches[side], trial->change->sides[side]);
	return NULL;
}

static struct error *check_answers(struct trial *trial, bool *differ)
{
	struct answer answers[SIDES];
	for (int side = HEAD; side >= BASE; side--) {
		trial->rivals.pairing.at_fault = side;
		TRY(digest_answer(trial->rivals.launches[side], &answers[side]));
		trial->change->sides[side]->result_digest = answers[side].digest;
	}
	*differ = answers[BASE].digest && answers[HEAD].digest &&
		  answers[BASE].digest != answers[HEAD].digest;
	if (*differ)
		case_change_explain(trial->change,
				    "The answer changed: its digest was %s, and is %s.",
				    answers[BASE].digest, answers[HEAD].digest);
	for (enum side side = BASE; side < SIDES; side++)
		if (answers[side].is_unsteady)
			case_change_explain(trial->change,
					    "The answer was not checked: %s disagrees with itself "
					    "from run to run.",
					    side_names[side]);
	if (answers[BASE].is_unsteady || answers[HEAD].is_unsteady)
		return NULL;
	if (!answers[BASE].digest && !answers[HEAD].digest)
		case_change_explain(trial->change,
				    "The answer was not checked: neither side gives a result.");
	else if (!answers[BASE].digest || !answers[HEAD].digest)
		case_change_explain(trial->change,
				    "The answer was not checked: %s gives no result.",
				    side_names[answers[BASE].digest ? HEAD : BASE]);
	return NULL;
}

static void show_pair(void *context, double share_of_budget)
{
	const struct trial *trial = context;
	countdown_show(&trial->court->countdown,
		       trial->court->cases_done + fmin(share_of_budget, 0.95),
		       trial->match->operation, trial->match->scenario);
}

// What a reader should know before trusting the figures.
static void qualify(const struct duel_outcome *outcome, uint64_t budget_ns,
		    struct case_change *change)
{
	for (enum side side = BASE; side < SIDES; side++)
		if (change->sides[side]->is_unsteady)
			case_change_explain(change,
					    "The code of %s was still changing when its warm-up "
					    "reached the limit.",
					    side_names[side]);
	if (outcome->is_same_code)
		case_change_explain(change,
				    "Both sides ran the same machine code. If you changed it, the "
				    "build did not compile that change.");
	if (case_change_was_crowded(change))
		case_change_explain(change,
				    "Other programs kept the machine busy, and the times of "
				    "both sides include waiting behind them.");
	if (outcome->verdict != VERDICT_INCONCLUSIVE)
		return;
	g_autofree char *busy = g_strdup_printf(", while other programs had %s of the machine",
						quantity_percent(outcome->crowded).text);
	case_change_explain(
		change,
		"After %d pairs%s, the interval still holds the threshold; --budget %gs "
		"should about halve it.",
		outcome->pairs, outcome->crowded > NOTABLE_CROWD ? busy : "",
		4 * (double)budget_ns / 1e9);
}

static struct error *judge_time(struct trial *trial)
{
	const struct court *court = trial->court;
	struct case_change *change = trial->change;
	struct duel_goal goal = { change->threshold, court->cases,
				  court->settings->compare.budget_ns, show_pair, trial };
	struct duel_outcome outcome;
	TRY(duel_run(&trial->rivals.pairing, &goal, change->sides, &outcome));
	change->method = text_intern("turns");
	change->change = outcome.change;
	change->verdict = outcome.verdict;
	change->pairs = outcome.pairs;
	qualify(&outcome, goal.budget_ns, change);
	if (outcome.verdict != VERDICT_SLOWER && outcome.verdict != VERDICT_FASTER)
		return NULL;

	if (trial->rivals.pairing.stuck_pages)
		case_change_explain(change,
				    "The code kept its place in memory, since %s. That alone can "
				    "move a large program by several percent.",
				    trial->rivals.pairing.stuck_pages);

	// The verdict stands without its explanation.
	struct error *err = blame_change(&trial->rivals.pairing, &outcome, court->settings,
					 court->artifact_base, change);
	if (err && !interrupt_signal())
		case_change_explain(change, "No culprits: %s",
				    workshop_failure_text(g_steal_pointer(&err)));
	return err;
}

static struct error *slower_pace(struct trial *trial, double *ns_per_op)
{
	SCOPED(pair) struct pair pair = { 0 };
	TRY(pair_open(&trial->rivals.pairing, &pair));
	*ns_per_op =
		fmax(trial->rivals.pairing.ns_per_op[BASE], trial->rivals.pairing.ns_per_op[HEAD]);
	return pair_finish(&pair);
}

static struct error *judge_count(struct trial *trial)
{
	enum metric metric = trial->court->metric;
	struct case_change *change = trial->change;
	double ns_per_op;
	TRY(slower_pace(trial, &ns_per_op));
	uint64_t iterations = counted_iterations(trial->rivals.launches[HEAD], metric, ns_per_op);
	while (counted_wants_more(change->sides[BASE]) || counted_wants_more(change->sides[HEAD])) {
		for (enum side side = BASE; side < SIDES; side++) {
			trial->rivals.pairing.at_fault = side;
			TRY(counted_take(trial->rivals.launches[side], metric, iterations,
					 change->sides[side]));
			change->sides[side]->iterations = (double)iterations;
		}
	}
	counted_estimate(metric, trial->court->cases, change);
	change->verdict = sequence_verdict(change->change, change->threshold);
	return NULL;
}

// Whether BASE declares the case with other parameters or another input.
static bool was_edited(const struct trial *trial)
{
	const struct bench_case *base = trial->match->declared[BASE],
				*head = trial->match->declared[HEAD];
	if (!params_equal(base->params, base->param_count, head->params, head->param_count))
		return true;
	const struct input *before;
	SCOPED(error)
	struct error *err = workshop_input(trial->court->workshop,
					   trial->court->sides[BASE].project, base, &before);
	return !err && (before ? before->digest : NULL) != trial->change->sides[HEAD]->input_digest;
}

// A BASE that fails on its own scenario too is broken, whatever HEAD has edited.
static bool base_rejects_the_edit(const struct trial *trial)
{
	if (trial->rivals.pairing.at_fault != BASE || trial->court->has_overrides ||
	    !was_edited(trial))
		return false;
	struct project *base = trial->court->sides[BASE].project;
	SCOPED(launch) struct launch *own = NULL;
	SCOPED(error)
	struct error *err = workshop_launch(trial->court->workshop, base, base,
					    trial->match->declared[BASE], &own);
	if (!err)
		err = digest_try(own);
	return !err;
}

static struct error *run_trial(struct trial *trial, bool *was_rejected)
{
	TRY(prepare(trial, HEAD));
	TRY(prepare(trial, BASE));
	bool answers_differ = false;
	struct error *err = check_answers(trial, &answers_differ);
	// A command gives no answer, and has not run yet.
	if (!err && trial->rivals.programs[BASE].is_command && was_edited(trial)) {
		trial->rivals.pairing.at_fault = BASE;
		err = digest_try(trial->rivals.launches[BASE]);
	}
	*was_rejected = err && !interrupt_signal() && base_rejects_the_edit(trial);
	TRY(err);
	err = trial->court->metric == METRIC_TIME ? judge_time(trial) : judge_count(trial);
	if (answers_differ)
		trial->change->verdict = VERDICT_CHANGED_RESULT;
	return err;
}

struct error *judge_live(const struct court *court, const struct match *match,
			 struct case_change *change)
{
	SCOPED(trial) struct trial trial = { .court = court, .match = match, .change = change };
	const struct bench_case *base = match->declared[BASE], *head = match->declared[HEAD];
	rivals_set(&trial.rivals, (const struct bench_case *[]){ head, head },
		   (const struct program *[]){ base->program, head->program });
	for (enum side side = BASE; side < SIDES; side++)
		change->sides[side] = measurement_new(&trial.rivals.cases[side]);

	bool was_rejected = false;
	struct error *err = run_trial(&trial, &was_rejected);
	if (!err || err->fault == FAULT_INPUT || interrupt_signal())
		return err;
	const char *failure = workshop_failure_text(err);
	enum side side = trial.rivals.pairing.at_fault;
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
	case_change_explain(change, "%s (%s): %s", side_names[side], court->sides[side].label,
			    failure);
	if (court->sides[side].checkout && !trial.rivals.launches[side])
		case_change_explain(change,
				    "It was built in a fresh checkout, which has no file that "
				    "git ignores or, for a revision, that was not committed.");
	return NULL;
}

struct error *judge_newcomer(const struct court *court, const struct match *match,
			     struct case_change *change)
{
	struct project *head = court->sides[HEAD].project;
	SCOPED(launch) struct launch *launch = NULL;
	struct error *err =
		workshop_launch(court->workshop, head, head, match->declared[HEAD], &launch);
	if (!err)
		err = digest_try(launch);
	if (!err || err->fault == FAULT_INPUT || interrupt_signal())
		return err;
	change->sides[HEAD]->failure = workshop_failure_text(err);
	return NULL;
}
