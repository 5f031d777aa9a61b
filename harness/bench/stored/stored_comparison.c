#include "bench/stored/stored_comparison.h"

#include "base/quantity.h"
#include "base/text.h"
#include "bench/passes/counted.h"
#include "stats/count_change.h"
#include "stats/estimate.h"
#include "stats/finding.h"

// Code that leans on the core and its caches has been seen to move 1.7 times as far as the
// calibration loop.
#define MOST_SENSITIVITY 2
#define NOTABLE_DRIFT 0.02

static bool hosts_differ(const struct comparison *comparison, enum metric metric,
			 struct case_change *change)
{
	const struct host *base = &comparison->sides[BASE].host,
			  *head = &comparison->sides[HEAD].host;
	const char *difference = host_difference(base, head);
	// Of a host, only the CPU bears on instructions: libraries pick their code by it.
	if (difference && (metric != METRIC_INSTRUCTIONS || base->cpu_model != head->cpu_model ||
			   !base->cpu_model)) {
		case_change_explain(change, "The hosts differ: %s.", difference);
		return true;
	}
	int base_cpus = change->sides[BASE]->cpus, head_cpus = change->sides[HEAD]->cpus;
	if (metric != METRIC_TIME || !base_cpus || !head_cpus || base_cpus == head_cpus)
		return false;
	case_change_explain(change, "The number of CPUs differs: %d against %d.", base_cpus,
			    head_cpus);
	return true;
}

// The code may have felt none of the machine's change in speed, or more than all of it.
static void allow_for_drift(struct case_change *change)
{
	double drift = change->sides[HEAD]->gauge_ns / change->sides[BASE]->gauge_ns;
	if (!(drift > 0) || isinf(drift))
		return;
	double *bound = drift > 1 ? &change->change.low : &change->change.high;
	*bound = (1 + *bound) / pow(drift, MOST_SENSITIVITY) - 1;
	if (fabs(drift - 1) > NOTABLE_DRIFT)
		case_change_explain(
			change, "The machine itself took %s %s over a fixed loop, which widens it.",
			quantity_percent(fabs(drift - 1)).text, drift > 1 ? "longer" : "less");
}

static bool inputs_differ(struct case_change *change)
{
	const struct measurement *base = change->sides[BASE], *head = change->sides[HEAD];
	if (base->input_digest == head->input_digest &&
	    params_equal((const struct param *)base->params->data, base->params->len,
			 (const struct param *)head->params->data, head->params->len))
		return false;
	case_change_explain(change, "The sides had another input, or other parameters.");
	return true;
}

// False, with the reason, if a side has no figure.
static bool has_figures(enum metric metric, struct case_change *change)
{
	for (enum side side = BASE; side < SIDES; side++) {
		const struct measurement *measurement = change->sides[side];
		if (!isnan(metric_of(metric, measurement)) && !measurement->failure)
			continue;
		if (measurement->failure)
			case_change_explain(change, "%s: %s", side_names[side],
					    measurement->failure);
		else
			case_change_explain(
				change, "%s has no figure for %s; save one with: bench --metric %s",
				side_names[side], metric_names[metric], metric_names[metric]);
		return false;
	}
	return true;
}

// Says whether the interval can bear a verdict.
static bool estimate_time(size_t cases, struct case_change *change)
{
	const struct measurement *base = change->sides[BASE], *head = change->sides[HEAD];
	change->method = text_intern("stored");
	const GArray *before = base->process_ns_per_op, *after = head->process_ns_per_op;
	if (before->len < 2 || after->len < 2) {
		change->change.value = head->ns_per_op / base->ns_per_op - 1;
		case_change_explain(change, "Not measured in turns, and a side is one process "
					    "only, so there is no interval.");
		return false;
	}
	change->change = estimate_unpaired_change((const double *)before->data, before->len,
						  (const double *)after->data, after->len, cases);
	case_change_explain(change, "Not measured in turns, so the interval is wide.");
	allow_for_drift(change);
	change->verdict = finding_verdict(change->change, change->threshold);
	if (isnan(base->horizon_iterations) != isnan(head->horizon_iterations))
		case_change_explain(
			change,
			"%s was saved with no horizon, and timed only the start of each "
			"process. Save it again if its costs come late or grow.",
			side_names[isnan(base->horizon_iterations) ? BASE : HEAD]);
	else if (fabs(log(head->horizon_iterations / base->horizon_iterations)) > 0)
		case_change_explain(
			change,
			"Base was timed over %s iterations, and head over %s. Give both "
			"one --horizon if their costs come late or grow.",
			quantity_count(base->horizon_iterations).text,
			quantity_count(head->horizon_iterations).text);
	return true;
}

static bool estimate_count(enum metric metric, size_t cases, struct case_change *change)
{
	change->method = counted_method(metric, change->sides[HEAD]);
	count_change_judge(metric, cases, change);
	if (counted_method(metric, change->sides[BASE]) == change->method)
		return true;
	case_change_explain(change, "One side was counted by the PMU, and the other by Callgrind.");
	return false;
}

static void judge(const struct comparison *comparison, enum metric metric, size_t cases,
		  struct case_change *change)
{
	if (!has_figures(metric, change)) {
		change->verdict = VERDICT_FAILED;
		return;
	}
	bool is_sound = metric == METRIC_TIME ? estimate_time(cases, change)
					      : estimate_count(metric, cases, change);
	bool other_input = inputs_differ(change);
	// An allocation is the same on any machine.
	bool other_host = metric != METRIC_ALLOCATIONS && metric != METRIC_BYTES &&
			  hosts_differ(comparison, metric, change);
	if (!is_sound || other_input || other_host)
		change->verdict = VERDICT_INCONCLUSIVE;
}

void stored_comparison_run(const struct comparison *comparison, unsigned metrics, size_t cases,
			   struct case_change *change)
{
	if (case_change_settle_skip(change))
		return;
	judge(comparison, comparison->metric, cases, change);
	if (change->verdict == VERDICT_FAILED)
		return;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		if (metric == comparison->metric || !(metrics & METRIC_BIT(metric)))
			continue;
		struct case_change view = case_change_view(change, metric);
		judge(comparison, metric, cases, &view);
		case_change_keep_view(change, metric, &view);
	}
	bool other_input = inputs_differ(change);
	if (comparison->is_gate && !other_input)
		count_change_note_others(metrics, change);

	const char *base = change->sides[BASE]->result_digest,
		   *head = change->sides[HEAD]->result_digest;
	if (!comparison->is_gate || other_input)
		return;
	if (!base || !head)
		case_change_explain(change, "The answer was not checked: a side has no digest.");
	else if (base != head)
		change->verdict = VERDICT_CHANGED_RESULT;
}
