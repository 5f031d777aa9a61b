// How the pairs of one case are run: its horizon, its CPUs and its turns.
#pragma once

#include "bench/timing/solo_run.h"

// Zero it, give it its launches, and settle it.
struct pair_plan {
	const struct launch *launches[SIDES];
	enum side at_fault;   // the side that was last spoken to, and so the cause of any error
	bool is_machine_busy; // with other programs, when it is settled

	struct solo_run solo[SIDES];
	cpu_set_t cpus;
	bool is_alone_on_one_cpu; // as batch_time_ns means it
	double ns_per_op[SIDES];  // roughly

	// From the first pair that takes turns.
	bool needs_kernels_addresses; // see addresses_were_drawn
	struct turn_plan turns;
	bool is_same_code; // see same_code
};

void pair_plan_cleanup(struct pair_plan *plan);
void pair_plan_set_launch(struct pair_plan *plan, enum side side, const struct launch *launch);
// Takes over what a copy of it has learnt in another process.
void pair_plan_adopt(struct pair_plan *plan, const struct pair_plan *copy);
// A case that runs on one CPU goes to that of the caller's lane.
void pair_plan_enter_lane(struct pair_plan *plan);

// Runs each side alone, which shows how many CPUs they want and how many iterations the horizon is.
// `longest_ns` is as for horizon_plan_of. Beside other cases, it stays unsettled if a side turns
// out to want more than one CPU.
struct error *pair_plan_settle(struct pair_plan *plan, struct horizon_setting horizon,
			       double longest_ns, bool shares_machine,
			       struct process_times times[SIDES]);

static inline bool pair_plan_is_settled(const struct pair_plan *plan)
{
	return plan->solo[HEAD].iterations;
}

// Runs each side alone again, in random order.
struct error *pair_plan_run_alone(struct pair_plan *plan, struct process_times times[SIDES]);

// Whether a side is a managed worker, so that every pair needs a long warm-up.
bool pair_plan_warms_slowly(const struct pair_plan *plan);
// Whether both sides want more than one CPU, but only for their runtime's own threads.
bool pair_plan_is_serial(const struct pair_plan *plan);
// Whether both sides are commands, which are never stopped and never both running.
bool pair_plan_is_of_commands(const struct pair_plan *plan);
// Whether pairs that run only the first block of the horizon would save much. `is_shared` is as in
// struct pair_figures.
bool pair_plan_has_short_pairs(const struct pair_plan *plan, bool is_shared);

// What the horizon takes on one side, roughly.
double pair_plan_horizon_ns(const struct pair_plan *plan, enum side side);
// Turns of about that length. A command's turn is one run.
struct turn_plan pair_plan_turns(const struct pair_plan *plan, double turn_ns);

static inline enum side side_at_random(void)
{
	return g_random_boolean() ? HEAD : BASE;
}
