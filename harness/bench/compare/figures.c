#include "bench/compare/figures.h"

#include "bench/worker/batch.h"
#include "stats/bias.h"
#include "stats/location.h"

#include <string.h>

bool figures_are_there(const struct gate_case *one)
{
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		const struct decision *decision = &one->decisions[metric];
		if (one->goal.metrics & METRIC_BIT(metric) &&
		    (!decision->pairs || isnan(decision->found.change.low)))
			return false;
	}
	return true;
}

// The sum of a side's processes over the pairs that covered the horizon, and count.
static struct process_times total_of(const struct gate_case *one, enum side side)
{
	const struct decision *decision = &one->decisions[METRIC_TIME];
	struct process_times sum = { 0 };
	for (guint i = decision->first; i < one->timed->len; i++) {
		const struct timed_pair *pair = &g_array_index(one->timed, struct timed_pair, i);
		if (pair->figures.kind != decision_main_kind(decision))
			continue;
		batch_sum(&sum.total, &pair->sides[side].total);
		sum.time_ns += pair->sides[side].time_ns;
		sum.cpu_ns += pair->sides[side].cpu_ns;
	}
	return sum;
}

double figures_untimed_ns(const struct gate_case *one, enum side side)
{
	struct batch total = total_of(one, side).total;
	return total.untimed_ns / (double)total.iterations;
}

struct timed_change figures_of_time(const struct gate_case *one)
{
	const struct decision *decision = &one->decisions[METRIC_TIME];
	struct timed_change timed = { decision->runs_alone ? SCHEDULE_SOLO : SCHEDULE_TURNS,
				      decision->found.start_change,
				      { NAN, NAN } };
	for (enum side side = BASE; side < SIDES; side++) {
		struct process_times sum = total_of(one, side);
		timed.cpu_ns_per_op[side] =
			decision->found.costs[side] * fmax(sum.cpu_ns, 1) / sum.time_ns;
	}
	return timed;
}

static void add_process(const struct decision *decision, const struct timed_pair *pair,
			enum side side, struct measurement *measurement)
{
	const struct process_times *process = &pair->sides[side];
	bool is_main = pair->figures.kind == decision_main_kind(decision);
	double iterations = (double)process->total.iterations;
	pace_describe(&process->pace, measurement);
	if (is_main || (pair->figures.kind == PAIR_SHORT && !decision->runs_alone &&
			isnan(decision->found.start_change))) {
		g_array_append_val(measurement->process_ns_per_op, pair->figures.cost[side]);
		measurement->iterations = fmax(measurement->iterations, 0) + iterations;
	}
}

static void add_counts(const struct process_times *process, struct measurement *measurement)
{
	double iterations = (double)process->total.iterations;
	repeats_add(&measurement->repeats[METRIC_MEMORY], process->peak_rss_bytes);
	repeats_add(&measurement->repeats[METRIC_ALLOCATIONS],
		    process->total.allocations / iterations);
	repeats_add(&measurement->repeats[METRIC_BYTES],
		    process->total.allocated_bytes / iterations);
}

static void describe_time(const struct gate_case *one, enum side side,
			  struct measurement *measurement)
{
	const struct decision *decision = &one->decisions[METRIC_TIME];
	for (guint i = 0; i < one->timed->len; i++) {
		const struct timed_pair *pair = &g_array_index(one->timed, struct timed_pair, i);
		if (i >= decision->first)
			add_process(decision, pair, side, measurement);
		if (pair->figures.kind != PAIR_SHORT && !pair->figures.is_shared)
			add_counts(&pair->sides[side], measurement);
	}
	struct batch total = total_of(one, side).total;
	double iterations = (double)total.iterations;
	if (measurement->framework_reason) {
		measurement->crowded = bias_other_load(decision_evidence(decision));
		return;
	}
	measurement->untimed_ns_per_op = total.untimed_ns / iterations;
	measurement->pause_cost_ns_per_op = total.pause_cost_ns / iterations;
	if (!batch_time_is_own(&total, one->plan.is_alone_on_one_cpu))
		measurement->crowded = bias_other_load(decision_evidence(decision));
}

static void describe_side(const struct gate_case *one, enum metric first, enum side side,
			  struct measurement *measurement)
{
	solo_run_describe(&one->plan.solo[side], measurement);
	pace_describe(&one->plan.solo[side].pace, measurement);
	memcpy(measurement->repeats, one->repeats[side], sizeof measurement->repeats);
	if (one->decisions[METRIC_TIME].pairs)
		describe_time(one, side, measurement);
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		const struct repeats *counts = &measurement->repeats[metric];
		if (one->decisions[metric].pairs)
			*metric_in(metric, measurement) = one->decisions[metric].found.costs[side];
		else if (counts->count)
			*metric_in(metric, measurement) =
				location_mean(counts->figures, counts->count);
	}
	measurement->instructions_source = one->methods[METRIC_INSTRUCTIONS];
	if (first != METRIC_TIME && first != METRIC_MEMORY)
		measurement->iterations = measurement->horizon_iterations =
			(double)gate_case_counted_iterations(one, first);
}

void figures_describe(const struct gate_case *one, enum metric first, struct case_change *change)
{
	for (enum side side = BASE; side < SIDES; side++)
		describe_side(one, first, side, change->sides[side]);
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		const struct decision *decision = &one->decisions[metric];
		if (!decision->pairs)
			continue;
		const char *method = one->methods[metric];
		if (metric == METRIC_TIME)
			method = text_intern(
				program_is_framework(&one->programs[HEAD])
					? driver_names[DRIVER_FRAMEWORK]
					: schedule_names[figures_of_time(one).schedule]);
		if (metric != first) {
			change->others[metric] =
				(struct other_metric){ true, decision->found.verdict,
						       decision->found.change, method };
			continue;
		}
		change->verdict = decision->found.verdict;
		change->change = decision->found.change;
		change->late_high = decision->late_high;
		change->method = method;
		change->layouts = metric == METRIC_TIME && one->has_layouts
					  ? (int)MAX(decision->found.layouts.count, 1)
					  : 0;
		change->pairs = (int)decision_evidence(decision).count;
	}
}
