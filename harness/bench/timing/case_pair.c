#include "bench/timing/case_pair.h"

void case_pair_set(struct case_pair *case_pair, const struct bench_case *const scenarios[SIDES],
		   const struct program *const programs[SIDES])
{
	for (enum side side = BASE; side < SIDES; side++) {
		case_pair->programs[side] = *programs[side];
		case_pair->programs[side].cpus = programs[HEAD]->cpus;
		case_pair->programs[side].other_side_runtime = programs[side_other(side)]->runtime;
		case_pair->cases[side] = *scenarios[side];
		case_pair->cases[side].program = &case_pair->programs[side];
	}
}

struct error *case_pair_launch(struct case_pair *case_pair, enum side side,
			       struct build_cache *builds, struct project *builder,
			       struct project *declarer)
{
	case_pair->pairing.at_fault = side;
	TRY(build_cache_launch(builds, builder, declarer, &case_pair->cases[side],
			       &case_pair->launches[side]));
	case_pair->pairing.launches[side] = case_pair->launches[side];
	return NULL;
}

void case_pair_cleanup(struct case_pair *case_pair)
{
	for (enum side side = BASE; side < SIDES; side++)
		launch_free(case_pair->launches[side]);
	pairing_cleanup(&case_pair->pairing);
}
