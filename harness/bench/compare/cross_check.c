#include "bench/compare/cross_check.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "bench/compare/figures.h"
#include "bench/opinion/second_opinion.h"
#include "bench/plan/fingerprint.h"

#include <string.h>

static struct checked_case checked_of(struct compared_case *compared)
{
	const struct gate_case *gate = compared->gate;
	const struct decision *decision = &gate->decisions[METRIC_TIME];
	const struct error *failure = gate->failure;
	struct checked_case one = { .skip = failure && failure->is_skip ? failure->message : NULL,
				    .has_failed = failure && !failure->is_skip,
				    .owner = compared };
	for (enum side side = BASE; side < SIDES; side++) {
		one.cases[side] = compared->match->declared[side];
		one.ours[side] = decision->pairs && !failure ? decision->found.costs[side] : NAN;
		one.untimed[side] = figures_untimed_ns(gate, side);
	}
	return one;
}

static void start_again(struct scheduler *scheduler, unsigned index, struct compared_case *compared,
			const char *reason, const char *company)
{
	struct case_change *change = compared->change;
	struct case_change *blank = case_change_new(change->operation, change->scenario);
	blank->threshold = change->threshold;
	blank->loosened_from = change->loosened_from;
	for (enum side side = BASE; side < SIDES; side++) {
		blank->sides[side] = measurement_new(&compared->gate->cases[side]);
		blank->sides[side]->framework_reason = reason;
		blank->sides[side]->framework_ns_per_op = change->sides[side]->framework_ns_per_op;
		blank->sides[side]->reported = change->sides[side]->reported;
	}
	// The comparison points at the old one's place.
	struct case_change old = *change;
	*change = *blank;
	*blank = old;
	case_change_free(blank);
	compared->awaits_culprits = compared->was_replayed = false;
	scheduler_hand_over(scheduler, index, reason, company);
}

void cross_check_run(const struct compare_request *request, struct scheduler *scheduler,
		     struct compared_case *cases, GPtrArray *unlisted)
{
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct checked_case));
	for (unsigned i = 0; i < scheduler->count; i++) {
		struct checked_case one = checked_of(&cases[i]);
		if (second_opinion_covers(one.cases[BASE]) &&
		    second_opinion_covers(one.cases[HEAD]))
			g_array_append_val(all, one);
	}
	if (!all->len)
		return;
	const struct comparison_side *sides = request->sides;
	const char *const *outputs = request->outputs ?: (const char *[]){ NULL };
	bool may_reuse = !interrupt_signal() && request->fingerprint;
	g_autofree char *base = may_reuse ? fingerprint_build(&sides[BASE], outputs) : NULL;
	g_autofree char *head = may_reuse ? fingerprint_build(&sides[HEAD], outputs) : NULL;
	error_free(second_opinion_take(
		&(struct second_opinion){ { sides[BASE].project, sides[HEAD].project },
					  { base, head },
					  scheduler->builds,
					  all,
					  unlisted }));
	for (guint i = 0; i < all->len; i++) {
		const struct checked_case *one = &g_array_index(all, struct checked_case, i);
		struct compared_case *compared = one->owner;
		if (one->reason)
			start_again(scheduler, (unsigned)(compared - cases), compared, one->reason,
				    one->company);
		for (enum side side = BASE; side < SIDES; side++) {
			compared->change->sides[side]->framework_ns_per_op = one->theirs[side];
			compared->change->sides[side]->reported = one->reported[side];
		}
		if (one->remark && !isnan(one->ours[HEAD]))
			case_change_explain(compared->change, "%s", one->remark);
	}
}

void cross_check_late_skips(struct scheduler *scheduler, struct compared_case *cases)
{
	for (unsigned i = 0; i < scheduler->count; i++) {
		const struct error *failure = cases[i].gate->failure;
		const struct program *program = &cases[i].gate->programs[HEAD];
		if (failure && failure->is_skip && program->driver == DRIVER_AUTO &&
		    !program_is_framework(program) &&
		    !isnan(cases[i].change->sides[HEAD]->framework_ns_per_op))
			start_again(scheduler, i, &cases[i],
				    text_intern(failure->message + strlen(ERROR_SKIPPED)), NULL);
	}
}
