#include "bench/passes/counted.h"

#include "base/text.h"
#include "bench/passes/allocation_pass.h"
#include "bench/passes/instruction_pass.h"
#include "stats/estimate.h"

#define MOST_ITERATIONS 1000
#define LONGEST_COUNT_NS 300e6
// Callgrind is some fifty times as slow as the program.
#define LONGEST_INSTRUCTION_COUNT_NS 20e6

uint64_t counted_iterations(const struct launch *launch, enum metric metric, double ns_per_op)
{
	if (launch->bench_case->program->is_command && !launch->runs_once)
		return 1;
	if (launch->runs_once && launch->bench_case->iterations)
		return launch->bench_case->iterations;
	double longest_ns =
		metric == METRIC_INSTRUCTIONS ? LONGEST_INSTRUCTION_COUNT_NS : LONGEST_COUNT_NS;
	uint64_t iterations = MOST_ITERATIONS;
	while (iterations > 1 && (double)iterations * ns_per_op > longest_ns)
		iterations /= 10;
	return iterations;
}

struct error *counted_take(const struct launch *launch, enum metric metric, uint64_t iterations,
			   struct measurement *measurement)
{
	const char *why_not = NULL;
	TRY(metric == METRIC_INSTRUCTIONS
		    ? instruction_pass(launch, iterations, measurement)
		    : allocation_pass(launch, iterations, measurement, &why_not));
	double count = metric_of(metric, measurement);
	if (isnan(count))
		return error_new(FAULT_MEASURE, "%s cannot be counted: %s", metric_names[metric],
				 why_not ? why_not : "its runtime does not give them");
	if (measurement->repeats < MOST_REPEATED_COUNTS)
		measurement->repeated_counts[measurement->repeats++] = count;
	return NULL;
}

static size_t how_many_equal(const double *counts, size_t taken, double value)
{
	size_t equal = 0;
	for (size_t i = 0; i < taken; i++)
		equal += counts[i] == value;
	return equal;
}

static bool varies(const struct measurement *measurement)
{
	const double *counts = measurement->repeated_counts;
	return how_many_equal(counts, measurement->repeats, counts[0]) < measurement->repeats;
}

bool counted_wants_more(const struct measurement *measurement)
{
	return measurement->repeats < (varies(measurement) ? MOST_REPEATED_COUNTS : 2);
}

const char *counted_method(enum metric metric, const struct measurement *measurement)
{
	return metric == METRIC_INSTRUCTIONS ? measurement->instructions_source
					     : text_intern("exact");
}

void counted_estimate(enum metric metric, size_t cases, struct case_change *change)
{
	struct measurement *const *sides = change->sides;
	size_t taken = MAX(MAX(sides[BASE]->repeats, sides[HEAD]->repeats), 1), zeros[SIDES];
	double counts[SIDES][MOST_REPEATED_COUNTS];
	// A saved figure stands for every run, so the interval is where one more count would fall.
	for (enum side side = BASE; side < SIDES; side++) {
		for (size_t i = 0; i < taken; i++)
			counts[side][i] = i < sides[side]->repeats ? sides[side]->repeated_counts[i]
								   : metric_of(metric, sides[side]);
		zeros[side] = how_many_equal(counts[side], taken, 0);
	}
	change->method = counted_method(metric, sides[HEAD]);

	// Such counts have no logarithm to make an interval from, and need none.
	bool only_one_counts =
		(zeros[BASE] == taken && !zeros[HEAD]) || (zeros[HEAD] == taken && !zeros[BASE]);
	if (only_one_counts || !(varies(sides[BASE]) || varies(sides[HEAD]))) {
		double base = counts[BASE][0], head = counts[HEAD][0];
		double exact = head == base ? 0 : (head - base) / base;
		change->change = (struct interval){ exact, exact, exact };
		if (taken == 1 && head != base)
			case_change_explain(
				change, "Each side was counted once, so a count that varies from "
					"run to run would read as a change.");
		return;
	}
	change->change = estimate_unpaired_change(counts[BASE], taken, counts[HEAD], taken, cases);
	case_change_explain(change,
			    "The count varies from run to run; the interval spans %zu runs%s.",
			    taken, sides[BASE]->repeats && sides[HEAD]->repeats ? " a side" : "");
}
