#include "bench/timing/pair_plan.h"

#include "bench/timing/fresh_pages.h"
#include "bench/worker/cpus.h"
#include "runtime/runtime.h"
#include "stats/pair_figures.h"

// How many short pairs a long one must cost, for there to be any.
#define LEAST_SAVING 2
// With fewer in a block, its median round shows where a collection fell, and not the pair's luck.
#define FEWEST_MANAGED_ROUNDS 5

static const struct program *program_of(const struct pair_plan *plan, enum side side)
{
	return plan->launches[side]->bench_case->program;
}

void pair_plan_cleanup(struct pair_plan *plan)
{
	for (enum side side = BASE; side < SIDES; side++)
		solo_run_cleanup(&plan->solo[side]);
}

void pair_plan_set_launch(struct pair_plan *plan, enum side side, const struct launch *launch)
{
	plan->launches[side] = plan->solo[side].launch = launch;
	// Found here, so that no lane has to find them again.
	if (!plan->solo[side].own_files)
		plan->solo[side].own_files = fresh_pages_files(launch);
}

void pair_plan_adopt(struct pair_plan *plan, const struct pair_plan *copy)
{
	struct pair_plan own = *plan;
	*plan = *copy;
	for (enum side side = BASE; side < SIDES; side++) {
		plan->solo[side].own_files = own.solo[side].own_files;
		pair_plan_set_launch(plan, side, own.launches[side]);
	}
}

void pair_plan_enter_lane(struct pair_plan *plan)
{
	if (CPU_COUNT(&plan->cpus) == 1)
		plan->cpus = plan->solo[BASE].cpus = plan->solo[HEAD].cpus = cpus_of_lane();
}

bool pair_plan_warms_slowly(const struct pair_plan *plan)
{
	return runtime_warms_slowly(program_of(plan, BASE)) ||
	       runtime_warms_slowly(program_of(plan, HEAD));
}

bool pair_plan_is_serial(const struct pair_plan *plan)
{
	return plan->solo[BASE].pace.is_serial && plan->solo[HEAD].pace.is_serial;
}

bool pair_plan_is_of_commands(const struct pair_plan *plan)
{
	return program_of(plan, BASE)->is_command && program_of(plan, HEAD)->is_command;
}

static struct error *run_alone(struct pair_plan *plan, enum side side,
			       struct process_times times[SIDES])
{
	plan->at_fault = side;
	return solo_run_process(&plan->solo[side], NULL, &times[side]);
}

// An iteration is a whole run for some commands, and not for any other program.
static bool counts_runs(const struct pair_plan *plan, enum side side)
{
	return program_of(plan, side)->is_command && !plan->launches[side]->runs_once;
}

struct error *pair_plan_settle(struct pair_plan *plan, struct horizon_setting horizon,
			       double longest_ns, bool shares_machine,
			       struct process_times times[SIDES])
{
	struct solo_run *base = &plan->solo[BASE], *head = &plan->solo[HEAD];
	for (enum side side = BASE; side < SIDES; side++) {
		plan->solo[side].shares_machine = shares_machine;
		plan->solo[side].confines_runtime = plan->is_machine_busy;
		plan->solo[side].plan = horizon_plan_of(plan->launches[side], horizon, longest_ns);
	}
	struct horizon_plan asked = base->plan;
	TRY(run_alone(plan, BASE, times));
	if (!base->iterations)
		return NULL;
	if (counts_runs(plan, BASE) == counts_runs(plan, HEAD) &&
	    !program_is_framework(program_of(plan, HEAD)))
		head->plan = horizon_plan_of_head(asked, base->iterations,
						  process_times_whole_ns(&times[BASE]));
	head->cpus = base->cpus;
	TRY(run_alone(plan, HEAD, times));
	if (!head->iterations)
		return NULL;

	plan->cpus = CPU_COUNT(&base->cpus) > CPU_COUNT(&head->cpus) ? base->cpus : head->cpus;
	base->cpus = head->cpus = plan->cpus;
	plan->is_alone_on_one_cpu = solo_run_is_alone(base) && solo_run_is_alone(head);
	base->pace.has_children = head->pace.has_children |= base->pace.has_children;
	for (enum side side = BASE; side < SIDES; side++)
		plan->ns_per_op[side] =
			process_times_whole_ns(&times[side]) / (double)times[side].total.iterations;
	return NULL;
}

struct error *pair_plan_run_alone(struct pair_plan *plan, struct process_times times[SIDES])
{
	enum side first = side_at_random();
	TRY(run_alone(plan, first, times));
	return run_alone(plan, side_other(first), times);
}

double pair_plan_horizon_ns(const struct pair_plan *plan, enum side side)
{
	return (double)plan->solo[side].iterations * plan->ns_per_op[side];
}

bool pair_plan_has_short_pairs(const struct pair_plan *plan, bool is_shared)
{
	const struct solo_run *solo = plan->solo;
	double start_ns = fmax(solo[BASE].setup_ns, solo[HEAD].setup_ns);
	uint64_t fewest_rounds = BLOCKS_IN_HORIZON;
	if (pair_plan_warms_slowly(plan)) {
		start_ns += solo[BASE].pace.warm_up_ns + solo[HEAD].pace.warm_up_ns;
		fewest_rounds *= FEWEST_MANAGED_ROUNDS;
	}
	double both_ns = pair_plan_horizon_ns(plan, BASE) + pair_plan_horizon_ns(plan, HEAD);
	return !pair_plan_is_of_commands(plan) &&
	       pair_plan_turns(plan, SHORTEST_TURN_NS).rounds >= fewest_rounds &&
	       (is_shared ||
		start_ns + both_ns >= LEAST_SAVING * (start_ns + both_ns / BLOCKS_IN_HORIZON));
}

struct turn_plan pair_plan_turns(const struct pair_plan *plan, double turn_ns)
{
	if (plan->launches[BASE]->runs_once || plan->launches[HEAD]->runs_once)
		turn_ns = INFINITY;
	else if (counts_runs(plan, BASE) || counts_runs(plan, HEAD))
		turn_ns = 0;
	for (enum side side = BASE; side < SIDES; side++)
		if (plan->solo[side].step > 1)
			turn_ns = fmax(turn_ns,
				       (double)plan->solo[side].step * plan->ns_per_op[side]);
	uint64_t iterations[SIDES] = { plan->solo[BASE].iterations, plan->solo[HEAD].iterations };
	return horizon_plan_turns(iterations, plan->ns_per_op, turn_ns);
}
