#include "bench/compare/caveats.h"

#include "base/interrupt.h"
#include "base/quantity.h"
#include "bench/plan/self_timing.h"
#include "stats/bias.h"
#include "stats/count_change.h"

bool caveats_check_answers(const struct gate_case *one, struct case_change *change)
{
	const struct side_answer *answers = one->answers;
	for (enum side side = BASE; side < SIDES; side++) {
		if (*answers[side].digest)
			change->sides[side]->result_digest = text_intern(answers[side].digest);
		if (answers[side].is_unsteady)
			case_change_explain(change,
					    "The answer was not checked: %s disagrees with itself "
					    "from run to run.",
					    side_names[side]);
	}
	const char *base = change->sides[BASE]->result_digest,
		   *head = change->sides[HEAD]->result_digest;
	change->became_unsteady = answers[HEAD].is_unsteady && base;
	if (base && head && base != head)
		case_change_explain(change, "The answer changed: its digest was %s, and is %s.",
				    base, head);
	// No framework has answers, so that is not worth saying of each case.
	if ((base && head) || answers[BASE].is_unsteady || answers[HEAD].is_unsteady ||
	    one->programs[HEAD].is_of_suite)
		return base && head && base != head;
	if (base || head)
		case_change_explain(change, "The answer was not checked: %s gives no result.",
				    side_names[base ? HEAD : BASE]);
	else
		case_change_explain(change,
				    "The answer was not checked: neither side gives a result.");
	return false;
}

static const char *fault_of_turns(const struct gate_case *one, const struct turn_check *check)
{
	if (check->fault == TURNS_FEED_A_TIMER)
		return check->clock_bias > 0
			       ? "head does more work after it has been stopped, as it "
				 "would if a timer drives it"
			       : "base does more work after it has been stopped, as it "
				 "would if a timer drives it";
	if (check->fault == TURNS_HIDE_SLEEPS)
		return "it sleeps less when it takes turns, as it would under a rate limit";
	if (check->fault == TURNS_SLOW_BOTH_SIDES)
		return "both sides are much slower in turns, as they would be if each emptied the "
		       "other's cache";
	return check->fault == TURNS_CHANGE_THE_RATIO
		       ? "the change in turns is not the change that the sides show alone"
		       : one->unsafe_turns;
}

static void explain_method(const struct gate_case *one, struct case_change *change)
{
	const struct decision *decision = &one->decisions[METRIC_TIME];
	if (program_is_framework(&one->programs[HEAD])) {
		case_change_explain(change,
				    TIMED_BY_FRAMEWORK
				    "%s. That gives only a time, and a wider interval.",
				    one->programs[HEAD].own.reason);
		return;
	}
	if (decision->check.fault && decision->runs_alone)
		case_change_explain(change, "Each side ran alone, because %s.",
				    fault_of_turns(one, &decision->check));
	else if (decision->check.fault)
		case_change_explain(change,
				    "Turns cannot be trusted here, because %s. That widens the "
				    "interval; use --schedule solo.",
				    fault_of_turns(one, &decision->check));
	else if (decision->check.dilution > 1)
		case_change_explain(change,
				    "Its times are from turns, and are %.1f times those of a side "
				    "that runs alone. The interval allows for that.",
				    decision->check.dilution);
	const struct solo_run *solo = one->plan.solo;
	if ((solo[BASE].pace.is_parallel || solo[HEAD].pace.is_parallel) &&
	    one->plan.is_machine_busy && one->programs[HEAD].cpus == CPUS_AUTO &&
	    CPU_COUNT(&one->plan.cpus) == 1)
		case_change_explain(change,
				    "The machine was busy, so the garbage collector shared the "
				    "loop's CPU, and its work counts in full.");
	if (!isnan(decision->found.start_change))
		case_change_explain(
			change,
			"The cost differs over a process's life: the first tenth of the "
			"horizon alone would show %+.1f%%.",
			100 * decision->found.start_change);
	if (job_first_call_is_slower(one->answers, pair_plan_horizon_ns(&one->plan, BASE),
				     change->threshold) &&
	    one->answers[HEAD].first_call_ns > 2 * one->plan.ns_per_op[HEAD])
		case_change_explain(
			change,
			"The first call takes %s in head, and %s in base. It is part of "
			"the warm-up, so the verdict leaves it out.",
			quantity_duration(one->answers[HEAD].first_call_ns).text,
			quantity_duration(one->answers[BASE].first_call_ns).text);
}

static void explain_layouts(const struct gate_case *one, struct case_change *change)
{
	const struct decision *decision = &one->decisions[METRIC_TIME];
	const struct finding *found = &decision->found;
	bool has_changed = found->verdict == VERDICT_SLOWER || found->verdict == VERDICT_FASTER;
	double own = decision->own_change;
	// The first figure of a large change is rough, and its layout is beside the point.
	bool is_own_apart = fabs(own - found->change.value) >
				    fmax(found->threshold, fabs(found->change.value)) &&
			    (own < found->change.low || own > found->change.high);
	bool depends_on_order = found->layouts.count >= FEWEST_PAIRS &&
				(is_own_apart || (found->is_held_by_layouts && !has_changed));
	change->is_layout_only = depends_on_order && found->verdict == VERDICT_SAME;
	if (depends_on_order)
		case_change_explain(change,
				    "As built, it shows %+.1f%%. Linked in %zu other orders, it "
				    "shows from %+.1f%% to "
				    "%+.1f%%. What depends on the order is the linker's doing, and "
				    "not the change's.",
				    100 * decision->own_change,
				    found->layouts.count - !decision->first,
				    100 * found->layouts.least, 100 * found->layouts.most);
	else if (has_changed && one->one_layout && found->layouts.count < FEWEST_PAIRS)
		case_change_explain(change,
				    "The verdict rests on one layout of the code, because %s.",
				    one->one_layout);
}

static void explain_time(const struct gate_case *one, struct case_change *change)
{
	explain_method(one, change);
	explain_layouts(one, change);
	enum verdict verdict = one->decisions[METRIC_TIME].found.verdict;
	for (enum side side = BASE; side < SIDES; side++) {
		if (change->sides[side]->is_unsteady)
			case_change_explain(change,
					    "The code of %s was still changing when its warm-up "
					    "reached the limit.",
					    side_names[side]);
		if (measurement_is_swamped_by_pauses(change->sides[side]))
			case_change_explain(change,
					    "The interval is widened, because " SWAMPED_BY_PAUSES
					    ". To narrow it, " SWAMPED_REMEDY ".");
		if (one->plan.solo[side].has_stuck_pages &&
		    (verdict == VERDICT_SLOWER || verdict == VERDICT_FASTER))
			case_change_explain(
				change,
				"Could not randomise where the code is loaded, because %s. That "
				"alone can move a large program by several percent.",
				one->programs[side].is_command
					? "the command's files are on a tmpfs, and not on a disk"
					: "a worker may not be written to through /proc");
	}
	if (one->plan.is_same_code)
		case_change_explain(change,
				    "Both sides ran the same machine code. If you changed it, the "
				    "build did not compile that change.");
	if (case_change_had_other_load(change))
		case_change_explain(change,
				    "Other programs kept the machine busy, and the times of "
				    "both sides include waiting behind them.");
}

static void explain_verdict(const struct decision *decision, enum metric metric,
			    struct case_change *change)
{
	struct interval found = decision->found.change;
	if (metric == METRIC_MEMORY && decision->found.verdict == VERDICT_SAME &&
	    fabs(found.value) > change->threshold)
		case_change_explain(change,
				    "A change of under 1 MiB in peak memory counts as none.");
	if (metric != METRIC_TIME && metric != METRIC_MEMORY && found.low < found.high)
		case_change_explain(change,
				    "The count varies from run to run, so these are means.");
	if (decision->was_misled_by_sharing)
		case_change_explain(change,
				    "It reads differently after other cases, so it was given "
				    "processes of its own.");
	if (decision->late_high > change->threshold)
		case_change_explain(
			change,
			"The time ran short, so the interval is of the horizon's first tenth. "
			"The rest agrees with it, and is known to within %s.",
			quantity_percent(MOST_LATE_DOUBT * change->threshold).text);
	if (decision->found.verdict == VERDICT_SAME)
		return;
	double load = bias_other_load(decision_evidence(decision));
	if (decision->found.verdict != VERDICT_INCONCLUSIVE) {
		if (!decision->is_confirmed)
			case_change_explain(change,
					    "There was no time to confirm it on fresh pairs, so "
					    "the interval is from all its pairs.");
	} else if (interrupt_signal()) {
		case_change_explain(change, "The run was cut short before it was decided.");
	} else if (decision->found.is_biased && load > NOTABLE_LOAD) {
		case_change_explain(change,
				    "Other programs had %s of its CPUs, which widens the interval. "
				    "Compare again when the machine is idle.",
				    quantity_percent(load).text);
	} else if (!decision->found.is_biased && !decision->found.is_held_by_layouts) {
		case_change_explain(
			change,
			"After %zu pairs, the interval still holds the threshold; --budget %.0fs "
			"should about halve it.",
			decision_evidence(decision).count, ceil(4 * decision->spent_ns / 1e9));
	}
}

static void explain_horizon(const struct solo_run *run, struct case_change *change)
{
	const struct measurement *base = change->sides[BASE], *head = change->sides[HEAD];
	if (base->horizon_was_cut)
		case_change_explain(change,
				    "The budget cut the horizon short at %s iterations, so a later "
				    "cost would be missed. Raise --budget to cover it all.",
				    quantity_count(base->horizon_iterations).text);
	uint64_t wanted = run->plan.wanted.iterations;
	if (wanted && run->iterations >= wanted + run->step)
		case_change_explain(change,
				    "A horizon of %s iterations is over too soon to time, so each "
				    "process ran more.",
				    quantity_count((double)wanted).text);
	if (head->horizon_iterations != base->horizon_iterations)
		case_change_explain(change,
				    "The sides are so far apart that base was timed over %s "
				    "iterations, and head over %s.",
				    quantity_count(base->horizon_iterations).text,
				    quantity_count(head->horizon_iterations).text);
}

// The way that the sides were declared or built may have decided the verdict.
static void check_footing(const struct gate_case *one, struct case_change *change)
{
	const struct comparison_side *sides = one->context.sides;
	if (!sides[BASE].checkout != !sides[HEAD].checkout &&
	    case_change_worst_verdict(change) != VERDICT_INCONCLUSIVE)
		case_change_explain(change,
				    "Only %s was built in a fresh checkout, so old objects or data "
				    "files in the other's folder count. Use `compare BASE` to "
				    "build both afresh.",
				    side_names[sides[BASE].checkout ? BASE : HEAD]);
	const char *framework = self_timing_framework(one->context.launches[HEAD]);
	if (!framework)
		return;
	change->verdict = VERDICT_INCONCLUSIVE;
	change->change = INTERVAL_UNKNOWN;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		change->others[metric].verdict = VERDICT_INCONCLUSIVE;
		change->others[metric].change = INTERVAL_UNKNOWN;
	}
	case_change_explain(
		change,
		"This command runs %s, which chooses its own iterations, so its figures "
		"say nothing of the code. Declare it as a `suite`, or fix its iterations.",
		framework);
}

void caveats_add(const struct gate_case *one, struct case_change *change)
{
	if (one->decisions[METRIC_TIME].pairs)
		explain_time(one, change);
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (one->decisions[metric].pairs)
			explain_verdict(&one->decisions[metric], metric, change);
	if (one->failure_in_company)
		case_change_explain(
			change,
			"It failed while other pairs ran beside it (%s), and so was given "
			"the whole machine.",
			one->failure_in_company);
	if (one->failure_when_shared)
		case_change_explain(
			change,
			"It failed in processes that cases share (%s), and so was given "
			"its own.",
			one->failure_when_shared);
	if (one->goal.metrics != METRIC_BIT(METRIC_INSTRUCTIONS) &&
	    !program_is_framework(&one->programs[HEAD]))
		explain_horizon(&one->plan.solo[BASE], change);
	count_change_note_others(one->goal.metrics, change);
	check_footing(one, change);
}
