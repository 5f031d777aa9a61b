#include "bench/passes/counted.h"

#include "base/text.h"
#include "bench/passes/allocation_pass.h"
#include "bench/passes/instruction_pass.h"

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

struct error *counted_check(const struct program *program, enum metric metric)
{
	if (!program_is_framework(program))
		return NULL;
	g_autofree char *why = g_strdup_printf("its framework's own runner counts no %s, and must "
					       "run it because %s",
					       metric_names[metric], program->own.reason);
	return error_skip(why);
}

struct error *counted_take(const struct launch *launch, enum metric metric, uint64_t iterations,
			   struct measurement *measurement)
{
	TRY(counted_check(launch->bench_case->program, metric));
	const char *why_not = NULL;
	TRY(metric == METRIC_INSTRUCTIONS
		    ? instruction_pass(launch, iterations, measurement)
		    : allocation_pass(launch, iterations, measurement, &why_not));
	double count = metric_of(metric, measurement);
	if (isnan(count))
		return error_new(FAULT_MEASURE, "%s cannot be counted: %s", metric_names[metric],
				 why_not ? why_not : "its runtime does not give them");
	repeats_add(&measurement->repeats[metric], count);
	return NULL;
}

const char *counted_method(enum metric metric, const struct measurement *measurement)
{
	if (metric == METRIC_INSTRUCTIONS)
		return measurement->instructions_source;
	return text_intern(metric == METRIC_MEMORY ? "solo" : "exact");
}
