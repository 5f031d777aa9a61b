#include "bench/compare/time_comparison.h"

#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/text.h"
#include "bench/explain/culprit_search.h"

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

struct paired_run_goal time_comparison_goal(struct case_comparison *compared)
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

struct error *time_comparison_excuse(struct error *err, struct case_change *change)
{
	if (!err || interrupt_signal())
		return err;
	change->stacks_folder = NULL;
	case_change_explain(change, "No culprits: %s", build_cache_failure_text(err));
	return NULL;
}

struct error *time_comparison_run(struct case_comparison *compared, struct case_change *change)
{
	const struct comparer *comparer = compared->comparer;
	struct pairing *pairing = &compared->case_pair.pairing;
	struct paired_run_goal goal = time_comparison_goal(compared);
	struct paired_run_outcome outcome;
	TRY(paired_run_run(pairing, &goal, change->sides, &outcome));
	change->method = text_intern(schedule_names[outcome.schedule]);
	change->change = outcome.change;
	change->verdict = outcome.verdict;
	change->pairs = outcome.pairs;
	if (measurement_is_swamped_by_pauses(change->sides[BASE]) ||
	    measurement_is_swamped_by_pauses(change->sides[HEAD])) {
		change->verdict = VERDICT_INCONCLUSIVE;
		case_change_explain(change, "No verdict, because " SWAMPED_BY_PAUSES
					    ". Use --metric instructions, or " SWAMPED_REMEDY ".");
		return NULL;
	}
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

	if (change != compared->change || comparer->skips_culprits)
		return NULL;
	struct error *err = culprit_search_run(pairing, &outcome, comparer->settings,
					       comparer->artifact_base, change);
	return time_comparison_excuse(err, change);
}
