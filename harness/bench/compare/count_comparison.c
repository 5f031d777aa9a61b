#include "bench/compare/count_comparison.h"

#include "base/interrupt.h"
#include "bench/compare/time_comparison.h"
#include "bench/explain/allocation_search.h"
#include "bench/passes/allocation_pass.h"
#include "bench/passes/counted.h"
#include "stats/count_change.h"

#define FEWEST_PEAKS 3

// Timing has done this already, if time is compared.
static struct error *find_horizon(struct case_comparison *compared)
{
	struct pairing *pairing = &compared->case_pair.pairing;
	if (pairing->solo[BASE].iterations)
		return NULL;
	struct paired_run_goal goal = time_comparison_goal(compared);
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

// Only the first metric's profiles are kept, but each has its culprits.
static struct error *explain(struct case_comparison *compared, enum metric metric,
			     uint64_t iterations, struct case_change *change)
{
	bool is_first = change == compared->change;
	if (metric == METRIC_INSTRUCTIONS || compared->comparer->skips_culprits ||
	    (change->verdict != VERDICT_SLOWER && change->verdict != VERDICT_FASTER))
		return NULL;
	if (!is_first)
		change->profiles[BASE] = change->profiles[HEAD] = NULL;
	struct error *err = allocation_search_run(&compared->case_pair.pairing, metric, iterations,
						  compared->comparer->artifact_base, change);
	for (enum side side = BASE; side < SIDES && (err || !is_first); side++)
		g_clear_pointer(&change->profiles[side], profile_free);
	err = time_comparison_excuse(err, change);
	compared->change->stacks_folder = compared->change->stacks_folder ?: change->stacks_folder;
	return err;
}

struct error *count_comparison_run(struct case_comparison *compared, enum metric metric,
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
	return explain(compared, metric, iterations, change);
}

struct error *count_comparison_memory(struct case_comparison *compared, struct case_change *change)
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

struct error *count_comparison_add_allocations(struct case_comparison *compared)
{
	struct pairing *pairing = &compared->case_pair.pairing;
	for (enum side side = BASE; side < SIDES; side++)
		if (!isnan(compared->change->sides[side]->bytes_per_op) ||
		    compared->change->sides[side]->runtime != RUNTIME_NATIVE ||
		    pairing->solo[side].setup_ns + pairing->ns_per_op[side] > SLOW_PROCESS_NS)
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
