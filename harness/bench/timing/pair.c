#include "bench/timing/pair.h"

#include "base/clock.h"
#include "bench/worker/addresses.h"
#include "bench/worker/cpus.h"
#include "runtime/runtime.h"

// From here on, the two sides set up at the same time.
#define SLOW_SET_UP_NS 100e6
// An iteration this long hides a cold start.
#define LONG_ITERATION_NS 20e6
// An impatient pair allows this much, and so many times what a whole process took alone.
#define LEAST_PATIENCE_NS 1e9
#define PATIENCE_IN_LIVES 3

// Each lane is a process, and so has its own.
static struct worker *stayed[SIDES];

static const struct program *program_of(const struct pair_plan *plan, enum side side)
{
	return plan->launches[side]->bench_case->program;
}

// On all the CPUs that it may use, since a program sizes itself by those that it starts on.
static struct error *begin(struct pair *pair, enum side side)
{
	struct pair_plan *plan = pair->plan;
	cpu_set_t cpus;
	TRY(cpus_declared(program_of(plan, HEAD), &cpus));
	SCOPED(worker) struct worker *last = g_steal_pointer(&stayed[side]);
	if (last)
		cpus_confine(last, &cpus);
	struct worker_options options = { &cpus, pair->draw, .stays = pair->stays,
					  .follows = last };
	if (pair->is_impatient)
		options.timeout_ns = (uint64_t)(LEAST_PATIENCE_NS +
						PATIENCE_IN_LIVES * plan->solo[side].life_ns);
	plan->at_fault = side;
	return worker_begin(plan->launches[side], options, &pair->workers[side]);
}

static struct error *await_ready(struct pair *pair, enum side side)
{
	pair->plan->at_fault = side;
	TRY(worker_await_ready(pair->workers[side]));
	if (pair->draw.places_addresses &&
	    !addresses_were_drawn(worker_target(pair->workers[side]).pid))
		pair->plan->needs_kernels_addresses = true;
	worker_skip_heap(pair->workers[side]);
	worker_suspend(pair->workers[side]);
	return NULL;
}

static struct error *start_in_turn(struct pair *pair, enum side side)
{
	for (int i = 0; i < SIDES; i++, side = side_other(side)) {
		TRY(begin(pair, side));
		TRY(await_ready(pair, side));
	}
	return NULL;
}

static struct error *start_at_once(struct pair *pair, enum side first)
{
	TRY(begin(pair, first));
	TRY(begin(pair, side_other(first)));
	TRY(await_ready(pair, first));
	return await_ready(pair, side_other(first));
}

static struct error *warm_managed(struct pair *pair, enum side side)
{
	enum side order[SIDES];
	struct worker *workers[SIDES];
	int count = 0;
	for (int i = 0; i < SIDES; i++, side = side_other(side)) {
		if (!runtime_warms_slowly(program_of(pair->plan, side)))
			continue;
		order[count] = side;
		workers[count++] = pair->workers[side];
	}
	struct pace paces[SIDES];
	int at_fault;
	struct error *err = warm_up_together(workers, count, paces, &at_fault);
	if (err)
		pair->plan->at_fault = order[at_fault];
	for (int i = 0; i < count && !err; i++) {
		pair->paces[order[i]] = paces[i];
		worker_suspend(workers[i]);
	}
	return err;
}

// Sides with one horizon get the same iterations, which keeps them in step.
static struct error *warm_briefly(struct pair *pair, enum side side, bool is_again)
{
	const struct solo_run *solo = pair->plan->solo;
	uint64_t sizes[SIDES] = { solo_run_brief_warm_up(&solo[BASE]),
				  solo_run_brief_warm_up(&solo[HEAD]) };
	if (solo[BASE].iterations == solo[HEAD].iterations && sizes[BASE] && sizes[HEAD])
		sizes[HEAD] = sizes[BASE];
	struct batch batch;
	for (int i = 0; i < SIDES; i++, side = side_other(side))
		if (sizes[side] && !(is_again && solo[side].pace.ns_per_op > LONG_ITERATION_NS))
			TRY(pair_turn(pair, side, sizes[side], &batch));
	return NULL;
}

struct error *pair_open(struct pair_plan *plan, struct pair *pair)
{
	pair->plan = plan;
	struct solo_run *solo = plan->solo;
	for (enum side side = BASE; side < SIDES; side++)
		solo_run_reload_files(&solo[side]);
	// Each run of a command is a process, and needs addresses of its own.
	if (!program_of(plan, BASE)->is_command && !program_of(plan, HEAD)->is_command &&
	    !pair_has_stayed())
		pair->draw = (struct draw){ g_random_int(), !plan->needs_kernels_addresses };
	enum side first = side_at_random();
	bool is_managed = pair_plan_warms_slowly(plan);
	bool at_once =
		is_managed || fmax(solo[BASE].setup_ns, solo[HEAD].setup_ns) > SLOW_SET_UP_NS;
	TRY(at_once ? start_at_once(pair, first) : start_in_turn(pair, first));
	// A runtime compiles on the spare CPUs.
	if (is_managed)
		TRY(warm_managed(pair, first));
	for (enum side side = BASE; side < SIDES; side++)
		cpus_confine(pair->workers[side], &plan->cpus);
	if (!is_managed)
		TRY(warm_briefly(pair, first, false));

	enum side side = side_at_random();
	for (int i = 0; i < SIDES; i++, side = side_other(side)) {
		if (solo[side].pace.has_children)
			worker_find_helpers(pair->workers[side]);
		// Only now are the loop's pages in use.
		solo_run_copy_pages(&solo[side], pair->workers[side]);
	}
	// On their CPU, the runner keeps it from going idle between turns, which on a virtual
	// machine hands it back to the host.
	cpus_join(&plan->cpus);
	// The copies are not yet in the CPU's caches.
	return warm_briefly(pair, side, true);
}

void pair_cleanup(struct pair *pair)
{
	for (enum side side = BASE; side < SIDES; side++)
		g_clear_pointer(&pair->workers[side], worker_close);
	cpus_avoid(NULL);
}

struct error *pair_turn(struct pair *pair, enum side side, uint64_t iterations, struct batch *batch)
{
	pair->plan->at_fault = side;
	TRY(worker_run(pair->workers[side], iterations, NULL, batch));
	worker_suspend(pair->workers[side]);
	return NULL;
}

struct error *pair_finish(struct pair *pair)
{
	for (enum side side = BASE; side < SIDES; side++) {
		pair->plan->at_fault = side;
		TRY(worker_finish(pair->workers[side]));
	}
	for (enum side side = BASE; side < SIDES && pair->stays; side++)
		stayed[side] = g_steal_pointer(&pair->workers[side]);
	return NULL;
}

bool pair_has_stayed(void)
{
	return stayed[HEAD];
}

void pair_dismiss(void)
{
	for (enum side side = BASE; side < SIDES; side++) {
		SCOPED(worker) struct worker *worker = g_steal_pointer(&stayed[side]);
		// Each case has seen an exit of its own, and this one could be put down to none.
		if (worker)
			error_free(worker_dismiss(worker));
	}
}
