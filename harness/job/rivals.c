#include "job/rivals.h"

void rivals_set(struct rivals *rivals, const struct bench_case *const scenarios[SIDES],
		const struct program *const programs[SIDES])
{
	for (enum side side = BASE; side < SIDES; side++) {
		rivals->programs[side] = *programs[side];
		rivals->programs[side].cpus = programs[HEAD]->cpus;
		rivals->programs[side].rival_runtime = programs[side_other(side)]->runtime;
		rivals->cases[side] = *scenarios[side];
		rivals->cases[side].program = &rivals->programs[side];
	}
}

struct error *rivals_launch(struct rivals *rivals, enum side side, struct workshop *workshop,
			    struct project *builder, struct project *declarer)
{
	rivals->pairing.at_fault = side;
	TRY(workshop_launch(workshop, builder, declarer, &rivals->cases[side],
			    &rivals->launches[side]));
	rivals->pairing.launches[side] = rivals->launches[side];
	return NULL;
}

void rivals_cleanup(struct rivals *rivals)
{
	for (enum side side = BASE; side < SIDES; side++)
		launch_free(rivals->launches[side]);
	pairing_cleanup(&rivals->pairing);
}
