#include "bench/timing/horizon_plan.h"

#include "bench/worker/batch.h"

// Rounded to one digit of iterations, this comes to between 0.27 and 0.53 s.
#define USUAL_HORIZON_NS 400e6
// Each run of a command is a whole life, and so has no later costs to wait for.
#define COMMAND_HORIZON_NS 50e6
// A framework takes up to twice what it is asked for, and its sides cannot take short turns.
#define FRAMEWORK_HORIZON_NS 100e6
#define LONGEST_WITH_NO_BUDGET_NS 10e9
#define MOST_HEAD_OVER_BASE 4
#define LEAST_HEAD_OVER_BASE (1.0 / 16)

static struct horizon wanted_of(const struct launch *launch, struct horizon_setting setting)
{
	const struct bench_case *bench_case = launch->bench_case;
	if (!setting.is_typed && horizon_is_set(bench_case->horizon))
		return bench_case->horizon;
	if (horizon_is_set(setting.horizon))
		return setting.horizon;
	if (program_is_framework(bench_case->program))
		return (struct horizon){ 0 };
	if (bench_case->program->is_command && !launch->runs_once)
		return (struct horizon){ .duration_ns = COMMAND_HORIZON_NS };
	if (bench_case->iterations)
		return (struct horizon){ .iterations = bench_case->iterations };
	return (struct horizon){ .duration_ns = USUAL_HORIZON_NS };
}

struct horizon_plan horizon_plan_of(const struct launch *launch, struct horizon_setting setting,
				    double longest_ns)
{
	struct horizon wanted = wanted_of(launch, setting);
	if (program_is_framework(launch->bench_case->program) && !wanted.duration_ns)
		wanted = (struct horizon){ .duration_ns = FRAMEWORK_HORIZON_NS };
	if (!longest_ns)
		longest_ns = fmax(LONGEST_WITH_NO_BUDGET_NS, 2 * (double)wanted.duration_ns);
	return (struct horizon_plan){ wanted, SHORTEST_TURN_NS,
				      fmax(longest_ns, SHORTEST_TURN_NS) };
}

struct horizon_plan horizon_plan_of_head(struct horizon_plan base, uint64_t iterations,
					 double took_ns)
{
	double allowed_ns =
		base.wanted.iterations ? base.longest_ns : fmin(base.longest_ns, USUAL_HORIZON_NS);
	return (struct horizon_plan){
		.wanted.iterations = iterations,
		.least_ns = LEAST_HEAD_OVER_BASE * fmin(took_ns, USUAL_HORIZON_NS),
		.longest_ns = fmax(MOST_HEAD_OVER_BASE * took_ns, allowed_ns),
	};
}

struct turn_plan horizon_plan_turns(const uint64_t iterations[SIDES], const double ns_per_op[SIDES],
				    double turn_ns)
{
	double fewest = (double)MIN(iterations[BASE], iterations[HEAD]);
	double horizon_ns = sqrt((double)iterations[BASE] * ns_per_op[BASE] *
				 (double)iterations[HEAD] * ns_per_op[HEAD]);
	double size = fmin((double)batch_iterations(horizon_ns / fewest, turn_ns), fewest);
	struct turn_plan plan = { .rounds = (uint64_t)ceil(fewest / size) };
	for (enum side side = BASE; side < SIDES; side++)
		plan.sizes[side] = (uint64_t)ceil((double)iterations[side] / (double)plan.rounds);
	return plan;
}
