// Two workers that take turns: while one runs, the other is stopped.
#pragma once

#include "bench/timing/solo_run.h"

// How the pairs of one case are run. Zero it, set the launches, and settle it.
struct pairing {
	const struct launch *launches[SIDES];
	enum side at_fault; // the side that was last spoken to, and so the cause of any error

	struct solo_run solo[SIDES];
	cpu_set_t cpus;
	bool is_alone_on_one_cpu; // as batch_time_ns means it
	double ns_per_op[SIDES];  // roughly
};

void pairing_cleanup(struct pairing *pairing);

// Runs each side alone, which shows how many CPUs they want and how many iterations the horizon is.
// `longest_ns` is as for horizon_plan_of.
struct error *pairing_settle(struct pairing *pairing, struct horizon_setting horizon,
			     double longest_ns, struct process_times times[SIDES]);

// Runs each side alone again, in random order.
struct error *pairing_run_alone(struct pairing *pairing, struct process_times times[SIDES]);

// Whether a side is a managed worker, so that every pair needs a long warm-up.
bool pairing_warms_slowly(const struct pairing *pairing);
// Whether both sides are commands, which are never stopped and never both running.
bool pairing_is_of_commands(const struct pairing *pairing);

// Turns of about that length. A command's turn is one run.
struct turn_plan pairing_turns(const struct pairing *pairing, double turn_ns);

// Zero it, and set what is wanted.
struct pair {
	// A hang is soon an error, since the sides may not be able to live together.
	bool is_impatient;

	struct pairing *pairing;
	struct worker *workers[SIDES];
	struct pace paces[SIDES]; // zero for a pair that needed only a short warm-up
};

// Starts both, in random order, and warms them up.
struct error *pair_open(struct pairing *pairing, struct pair *pair);
void pair_cleanup(struct pair *pair);

struct error *pair_turn(struct pair *pair, enum side side, uint64_t iterations,
			struct batch *batch);

// Lets both check their answers.
struct error *pair_finish(struct pair *pair);

static inline enum side side_at_random(void)
{
	return g_random_boolean() ? HEAD : BASE;
}
