#include "bench/compare/answer_check.h"

#include "base/clock.h"
#include "base/quantity.h"
#include "bench/passes/digest.h"
#include "bench/plan/foreign_code.h"
#include "report/text/progress.h"

// Two for the answers, two alone, and three pairs whose sides set up at once.
#define FEWEST_RUNS 7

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
	bool is_slow = answers[HEAD].run_ns > SLOW_PROCESS_NS;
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

struct error *answer_check(struct case_comparison *compared, bool *differ)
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
	// No framework has answers, so that is not worth saying of each case.
	if (answers[BASE].is_unsteady || answers[HEAD].is_unsteady ||
	    compared->case_pair.programs[HEAD].is_of_suite)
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
