#include "bench/explain/allocation_search.h"

#include "bench/explain/culprit_lines.h"
#include "bench/explain/stacks_folder.h"
#include "bench/passes/allocation_profile.h"
#include "runtime/runtime.h"

// This many allocations are all taken, so that a change of one in thousands shows.
#define EXACT_SAMPLES 40000

static struct error *sample_side(const struct launch *launch, struct allocation_goal goal,
				 enum metric metric, enum side side, struct case_change *change)
{
	SCOPED(measurement) struct measurement *measurement = measurement_copy(change->sides[side]);
	measurement->sampling = SAMPLING_UNKNOWN;
	SCOPED(artifact) struct artifact *artifact = NULL;
	SCOPED(profile) struct profile *profile = NULL;
	TRY(stacks_folder_begin(change, side, &artifact));
	TRY(allocation_profile_take(launch, goal, artifact_folder(artifact), measurement,
				    &profile));
	profile_free(change->profiles[side]);
	change->profiles[side] = culprit_lines_view(profile, &measurement->sampling, metric);
	return stacks_folder_finish(artifact, launch, side, profile, measurement);
}

static struct error *search(const struct pair_plan *plan, enum metric metric, uint64_t iterations,
			    struct case_change *change)
{
	struct allocation_goal goal = { iterations, EXACT_SAMPLES };
	const char *roots[SIDES];
	for (enum side side = BASE; side < SIDES; side++) {
		TRY(sample_side(plan->launches[side], goal, metric, side, change));
		roots[side] = plan->launches[side]->bench_case->program->root;
	}
	culprit_lines_rank(change, metric, roots);
	return NULL;
}

struct error *allocation_search_run(const struct pair_plan *plan, enum metric metric,
				    uint64_t iterations, const char *artifact_base,
				    struct case_change *change)
{
	const struct program *program = plan->launches[HEAD]->bench_case->program;
	TRY(error_hint(runtime_check_program_kind(program, PROFILE_ALLOCATIONS),
		       "to see where it allocates, use the runtime's own memory profiler"));
	TRY(stacks_folder_make(artifact_base, PROFILE_ALLOCATIONS, change));
	// A few iterations, all of whose allocations are taken; but a change may come only later.
	double most = fmax(change->sides[BASE]->allocations_per_op,
			   change->sides[HEAD]->allocations_per_op);
	uint64_t few = most > 0 && !plan->launches[HEAD]->runs_once
			       ? (uint64_t)CLAMP(EXACT_SAMPLES / most, 1, (double)iterations)
			       : iterations;
	guint known = change->culprits->len;
	TRY(search(plan, metric, few, change));
	return change->culprits->len > known || few == iterations
		       ? NULL
		       : search(plan, metric, iterations, change);
}
