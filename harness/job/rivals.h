// Two cases that are to take turns, made alike in all but their code.
#pragma once

#include "job/workshop.h"
#include "run/pair.h"

// It points into itself, so it must stay where it is. `SCOPED(rivals) struct rivals r = { 0 };`
struct rivals {
	struct bench_case cases[SIDES];
	struct program programs[SIDES];
	struct launch *launches[SIDES];
	struct pairing pairing;
};

// Each side runs its program on its scenario, with HEAD's `cpus` and both runtimes' settings.
void rivals_set(struct rivals *rivals, const struct bench_case *const scenarios[SIDES],
		const struct program *const programs[SIDES]);

// Builds one side and gives it its launch, as workshop_launch does.
struct error *rivals_launch(struct rivals *rivals, enum side side, struct workshop *workshop,
			    struct project *builder, struct project *declarer);

void rivals_cleanup(struct rivals *rivals);
