// The gate's one primitive: a fresh process of each side, and their figures.
#pragma once

#include "bench/timing/pair_plan.h"
#include "stats/pair_figures.h"

// It holds no pointer, so that it can be copied between processes.
struct timed_pair {
	struct pair_figures figures;
	struct process_times sides[SIDES];
	char unsafe_turns[400]; // a clause, if the sides must not take turns
};

struct pair_order {
	enum pair_kind kind;
	unsigned layout;  // as in struct pair_figures
	double gap_share; // see turns_find_clock_bias; 0 for no gaps
	// Both sides have run alone, so a failure or a hang is put down to the turns. The pair then
	// has no figures, and their kind is PAIR_NONE.
	bool is_trial;
	bool stays;	// see struct pair
	bool is_shared; // the last pair's processes have stayed for it
};

// As pair_plan_settle, which is a pair that runs alone.
struct error *timed_pair_settle(struct pair_plan *plan, struct horizon_setting horizon,
				double longest_ns, bool shares_machine, struct timed_pair *timed);

// The first that takes turns also chooses them, and adds them to the plan.
struct error *timed_pair_run(struct pair_plan *plan, struct pair_order order,
			     struct timed_pair *timed);
