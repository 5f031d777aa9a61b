#include "bench/compare/case_comparison.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/text.h"
#include "bench/compare/culprit_search.h"
#include "bench/compare/foreign_code.h"
#include "bench/compare/self_timing.h"
#include "bench/passes/allocation_pass.h"
#include "bench/passes/counted.h"
#include "bench/passes/digest.h"
#include "bench/timing/case_pair.h"
#include "bench/timing/paired_run.h"
#include "report/text/progress.h"
#include "stats/count_change.h"

#include <errno.h>
#include <string.h>

// From here on, a fresh process is too costly to start for what was not asked for.
#define SLOW_SET_UP_NS 1e9
// Two for the answers, two alone, and three pairs whose sides set up at once.
#define FEWEST_RUNS 7
#define FEWEST_PEAKS 3

struct case_comparison {
	const struct comparer *comparer;
	const struct match *match;
	struct case_change *change;
	struct case_pair case_pair; // HEAD's scenario, with each side's program
};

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

static struct error *run_first(struct case_comparison *compared, enum side side,
			       struct answer *answer)
{
	const struct launch *launch = compared->case_pair.launches[side];
	compared->case_pair.pairing.at_fault = side;
	SCOPED(foreign_watch)
	struct foreign_watch *watch = foreign_watch_start(compared->comparer->sides, side);
	TRY(digest_add_run(launch, answer));
	return foreign_watch_check(watch, launch);
}

static void foretell(const struct case_comparison *compared, double run_ns)
{
	g_autofree char *name = case_name(compared->match->operation, compared->match->scenario);
	progress_note("%s: a process takes %s to set up and run once, so this case will take %.0f "
		      "s or more",
		      name, quantity_duration(run_ns).text, FEWEST_RUNS * run_ns / NS_PER_S);
}

// A second run shows whether an answer is steady. Where runs are slow, it is taken only before a
// changed answer is reported.
static struct error *find_answers(struct case_comparison *compared, struct answer answers[SIDES])
{
	TRY(run_first(compared, HEAD, &answers[HEAD]));
	bool is_slow = answers[HEAD].run_ns > SLOW_SET_UP_NS;
	if (is_slow)
		foretell(compared, answers[HEAD].run_ns);
	TRY(run_first(compared, BASE, &answers[BASE]));
	bool wants_more = !is_slow || answers[BASE].digest != answers[HEAD].digest;
	for (enum side side = BASE; side < SIDES; side++) {
		compared->case_pair.pairing.at_fault = side;
		if (wants_more && answers[side].digest)
			TRY(digest_add_run(compared->case_pair.launches[side], &answers[side]));
		compared->change->sides[side]->result_digest = answers[side].digest;
	}
	return NULL;
}

static struct error *check_answers(struct case_comparison *compared, bool *differ)
{
	struct answer answers[SIDES] = { 0 };
	TRY(find_answers(compared, answers));
	*differ = answers[BASE].digest && answers[HEAD].digest &&
		  answers[BASE].digest != answers[HEAD].digest;
	if (*differ)
		case_change_explain(compared->change,
				    "The answer changed: its digest was %s, and is %s.",
				    answers[BASE].digest, answers[HEAD].digest);
	for (enum side side = BASE; side < SIDES; side++)
		if (answers[side].is_unsteady)
			case_change_explain(compared->change,
					    "The answer was not checked: %s disagrees with itself "
					    "from run to run.",
					    side_names[side]);
	compared->change->became_unsteady = answers[HEAD].is_unsteady && answers[BASE].digest;
	if (answers[BASE].is_unsteady || answers[HEAD].is_unsteady)
		return NULL;
	if (!answers[BASE].digest && !answers[HEAD].digest)
		case_change_explain(compared->change,
				    "The answer was not checked: neither side gives a result.");
	else if (!answers[BASE].digest || !answers[HEAD].digest)
		case_change_explain(compared->change,
				    "The answer was not checked: %s gives no result.",
				    side_names[answers[BASE].digest ? HEAD : BASE]);
	return NULL;
}

static void show_pair(void *context, double share_of_budget)
{
	const struct case_comparison *compared = context;
	countdown_show(&compared->comparer->countdown,
		       compared->comparer->cases_done + fmin(share_of_budget, 0.95),
		       compared->match->operation, compared->match->scenario);
}

static void explain_schedule(const struct paired_run_outcome *outcome, struct case_change *change)
{
	if (outcome->why_not_turns && outcome->schedule == SCHEDULE_SOLO)
		case_change_explain(change, "Each side ran alone, because %s.",
				    outcome->why_not_turns);
	else if (outcome->why_not_turns)
		case_change_explain(
			change, "Turns cannot be trusted here, because %s. Use --schedule solo.",
			outcome->why_not_turns);
	if (!isnan(outcome->start_change))
		case_change_explain(
			change,
			"The cost differs over a process's life: its first milliseconds "
			"alone would show %+.1f%%.",
			100 * outcome->start_change);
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

static void explain_no_verdict(const struct paired_run_outcome *outcome, struct case_change *change)
{
	if (outcome->is_load_decisive) {
		case_change_explain(
			change,
			"Other programs had %s of the machine, and that may have decided "
			"the change. Compare again when it is idle, or use --metric "
			"instructions.",
			quantity_percent(outcome->crowded).text);
		return;
	}
	if (outcome->why_not_turns && outcome->schedule == SCHEDULE_TURNS)
		return;
	g_autofree char *busy = g_strdup_printf(", while other programs had %s of the machine",
						quantity_percent(outcome->crowded).text);
	case_change_explain(
		change,
		"After %d pairs%s, the interval still holds the threshold; --budget %.0fs "
		"should about halve it.",
		outcome->pairs, outcome->crowded > NOTABLE_OTHER_LOAD ? busy : "",
		ceil(4 * outcome->spent_ns / 1e9));
}

// What a reader should know before trusting the figures.
static void qualify(const struct paired_run_outcome *outcome, struct case_change *change)
{
	explain_schedule(outcome, change);
	explain_horizon(change);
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
	if (case_change_had_other_load(change))
		case_change_explain(change,
				    "Other programs kept the machine busy, and the times of "
				    "both sides include waiting behind them.");
	if (outcome->verdict == VERDICT_INCONCLUSIVE)
		explain_no_verdict(outcome, change);
}

static struct paired_run_goal goal_of(struct case_comparison *compared)
{
	const struct comparer *comparer = compared->comparer;
	enum schedule declared = compared->match->declared[HEAD]->schedule;
	return (struct paired_run_goal){
		.threshold = compared->change->threshold,
		.cases = comparer->cases,
		.budget_ns = comparer->settings->compare.budget_ns,
		.horizon = { comparer->settings->compare.horizon, comparer->is_horizon_typed },
		.schedule = declared && !comparer->is_schedule_typed
				    ? declared
				    : comparer->settings->compare.schedule,
		.on_pair = show_pair,
		.context = compared,
	};
}

static struct error *compare_time(struct case_comparison *compared, struct case_change *change)
{
	const struct comparer *comparer = compared->comparer;
	struct pairing *pairing = &compared->case_pair.pairing;
	struct paired_run_goal goal = goal_of(compared);
	struct paired_run_outcome outcome;
	TRY(paired_run_run(pairing, &goal, change->sides, &outcome));
	change->method = text_intern(schedule_names[outcome.schedule]);
	change->change = outcome.change;
	change->verdict = outcome.verdict;
	change->pairs = outcome.pairs;
	qualify(&outcome, change);
	if (outcome.verdict != VERDICT_SLOWER && outcome.verdict != VERDICT_FASTER)
		return NULL;

	const char *stuck_pages =
		pairing->solo[pairing->solo[HEAD].stuck_pages ? HEAD : BASE].stuck_pages;
	if (stuck_pages)
		case_change_explain(
			change,
			"Could not randomise where the code is loaded, because %s. That "
			"alone can move a large program by several percent.",
			stuck_pages);

	if (change != compared->change)
		return NULL;
	// The verdict stands without its explanation.
	struct error *err = culprit_search_run(pairing, &outcome, comparer->settings,
					       comparer->artifact_base, change);
	if (err && !interrupt_signal())
		case_change_explain(change, "No culprits: %s",
				    build_cache_failure_text(g_steal_pointer(&err)));
	return err;
}

// Timing has done this already, if time is compared.
static struct error *find_horizon(struct case_comparison *compared)
{
	struct pairing *pairing = &compared->case_pair.pairing;
	if (pairing->solo[BASE].iterations)
		return NULL;
	struct paired_run_goal goal = goal_of(compared);
	struct process_times times[SIDES];
	TRY(pairing_settle(pairing, goal.horizon, (double)goal.budget_ns / SIDES, times));
	for (enum side side = BASE; side < SIDES; side++) {
		measurement_add_peak(compared->change->sides[side], times[side].peak_rss_bytes);
		solo_run_describe(&pairing->solo[side], compared->change->sides[side]);
	}
	return NULL;
}

static uint64_t few_iterations(const struct case_comparison *compared, enum metric metric)
{
	const struct pairing *pairing = &compared->case_pair.pairing;
	return counted_iterations(pairing->launches[HEAD], metric,
				  fmax(pairing->ns_per_op[BASE], pairing->ns_per_op[HEAD]));
}

// Callgrind is too slow for a horizon that nobody asked for.
static uint64_t iterations_to_count(const struct case_comparison *compared, enum metric metric)
{
	const struct pairing *pairing = &compared->case_pair.pairing;
	const struct launch *launch = pairing->launches[HEAD];
	bool is_asked_for = horizon_is_set(compared->comparer->settings->compare.horizon) ||
			    horizon_is_set(launch->bench_case->horizon);
	if (!is_asked_for &&
	    (metric == METRIC_INSTRUCTIONS || launch->bench_case->program->is_command))
		return few_iterations(compared, metric);
	return MIN(pairing->solo[BASE].iterations, pairing->solo[HEAD].iterations);
}

static struct error *compare_count(struct case_comparison *compared, enum metric metric,
				   struct case_change *change)
{
	TRY(find_horizon(compared));
	uint64_t iterations = iterations_to_count(compared, metric);
	struct measurement *const *sides = change->sides;
	sides[BASE]->repeats[metric].count = sides[HEAD]->repeats[metric].count = 0;
	while (count_wants_more(&sides[BASE]->repeats[metric]) ||
	       count_wants_more(&sides[HEAD]->repeats[metric])) {
		for (enum side side = BASE; side < SIDES; side++) {
			compared->case_pair.pairing.at_fault = side;
			TRY(counted_take(compared->case_pair.launches[side], metric, iterations,
					 sides[side]));
			if (change == compared->change)
				sides[side]->iterations = sides[side]->horizon_iterations =
					(double)iterations;
		}
	}
	change->method = counted_method(metric, sides[HEAD]);
	count_change_judge(metric, compared->comparer->cases, change);
	return NULL;
}

static struct error *compare_memory(struct case_comparison *compared, struct case_change *change)
{
	TRY(find_horizon(compared));
	const struct repeats *peaks = &change->sides[HEAD]->repeats[METRIC_MEMORY];
	change->method = counted_method(METRIC_MEMORY, change->sides[HEAD]);
	for (size_t taken = peaks->count;; taken++) {
		struct case_change so_far = *change;
		if (taken >= FEWEST_PEAKS)
			count_change_judge(METRIC_MEMORY, compared->comparer->cases, &so_far);
		if (so_far.verdict != VERDICT_INCONCLUSIVE || taken == MOST_REPEATS) {
			*change = so_far;
			return NULL;
		}
		struct process_times times[SIDES];
		TRY(pairing_run_alone(&compared->case_pair.pairing, times));
		for (enum side side = BASE; side < SIDES; side++)
			measurement_add_peak(change->sides[side], times[side].peak_rss_bytes);
	}
}

// A time comparison also tells of allocations, where counting them is cheap.
static struct error *count_allocations_too(struct case_comparison *compared)
{
	struct pairing *pairing = &compared->case_pair.pairing;
	for (enum side side = BASE; side < SIDES; side++)
		if (!isnan(compared->change->sides[side]->bytes_per_op) ||
		    compared->change->sides[side]->runtime != RUNTIME_NATIVE ||
		    pairing->solo[side].setup_ns > SLOW_SET_UP_NS)
			return NULL;
	for (enum side side = BASE; side < SIDES; side++) {
		const char *why_not;
		struct error *err = allocation_pass(pairing->launches[side],
						    few_iterations(compared, METRIC_ALLOCATIONS),
						    compared->change->sides[side], &why_not);
		if (interrupt_signal())
			return err;
		error_free(err);
	}
	return NULL;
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
			TRY(compare_time(compared, change));
		else if (metric == METRIC_MEMORY)
			TRY(compare_memory(compared, change));
		else
			TRY(compare_count(compared, metric, change));
		if (change == &view)
			case_change_keep_view(compared->change, metric, &view);
	}
	TRY(count_allocations_too(compared));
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

// What about the way that the sides were declared or built may have decided the verdict.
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
		"say nothing of the code. Fix its iterations, or write a worker.",
		framework);
}

static struct error *run_comparison(struct case_comparison *compared, bool *was_rejected)
{
	TRY(prepare(compared, HEAD));
	TRY(prepare(compared, BASE));
	bool answers_differ = false;
	struct error *err = check_answers(compared, &answers_differ);
	*was_rejected = err && !interrupt_signal() && base_rejects_the_edit(compared);
	TRY(err);
	err = compare_metrics(compared);
	check_footing(compared);
	if (answers_differ)
		compared->change->verdict = VERDICT_CHANGED_RESULT;
	return err;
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
	change->sides[HEAD]->failure = build_cache_failure_text(err);
	return NULL;
}
