// How long each process is timed for, and in how many turns. These depend only on their arguments.
#pragma once

#include "bench/worker/launch.h"
#include "model/comparison.h"

// The noise of a shared machine moves in milliseconds, and shorter turns see the same of it.
#define SHORTEST_TURN_NS 400e3

struct horizon_plan {
	struct horizon wanted;
	double least_ns;   // it runs on past the horizon until then
	double longest_ns; // it stops there, even short of the horizon
};

// A horizon from the command line or from the settings.
struct horizon_setting {
	struct horizon horizon;
	bool is_typed;
};

// The first of: the one typed, the scenario's, the setting, the scenario's iterations, and about
// 0.4 s. `longest_ns` is what a budget leaves for one process, or 0 if none is set.
struct horizon_plan horizon_plan_of(const struct launch *launch, struct horizon_setting setting,
				    double longest_ns);

// HEAD runs BASE's iterations, unless that would take several times as long, or be over at once.
struct horizon_plan horizon_plan_of_head(struct horizon_plan base, uint64_t iterations,
					 double took_ns);

struct turn_plan {
	uint64_t sizes[SIDES]; // the iterations of one turn
	uint64_t rounds;       // that cover the horizon
};

// Turns of about that length. Sides with the same horizon get the same size, so that a cost which
// is paid every so often falls in the same round on both.
struct turn_plan horizon_plan_turns(const uint64_t iterations[SIDES], const double ns_per_op[SIDES],
				    double turn_ns);
