#include "bench/timing/pair.h"

#include "base/clock.h"
#include "bench/worker/cpus.h"
#include "runtime/runtime.h"

// From here on, the two sides set up at the same time.
#define SLOW_SET_UP_NS 100e6
// An iteration this long hides a cold start.
#define LONG_ITERATION_NS 20e6
// An impatient pair allows this much, and so many times what a whole process took alone.
#define LEAST_PATIENCE_NS 1e9
#define PATIENCE_IN_LIVES 3

static const struct program *program_of(const struct pairing *pairing, enum side side)
{
	return pairing->launches[side]->bench_case->program;
}

void pairing_cleanup(struct pairing *pairing)
{
	for (enum side side = BASE; side < SIDES; side++)
		solo_run_cleanup(&pairing->solo[side]);
}

bool pairing_warms_slowly(const struct pairing *pairing)
{
	return runtime_warms_slowly(program_of(pairing, BASE)) ||
	       runtime_warms_slowly(program_of(pairing, HEAD));
}

bool pairing_is_of_commands(const struct pairing *pairing)
{
	return program_of(pairing, BASE)->is_command && program_of(pairing, HEAD)->is_command;
}

static struct error *run_alone(struct pairing *pairing, enum side side,
			       struct process_times times[SIDES])
{
	pairing->at_fault = side;
	return solo_run_process(&pairing->solo[side], NULL, &times[side]);
}

// An iteration is a whole run for some commands, and not for any other program.
static bool counts_runs(const struct pairing *pairing, enum side side)
{
	return program_of(pairing, side)->is_command && !pairing->launches[side]->runs_once;
}

struct error *pairing_settle(struct pairing *pairing, struct horizon_setting horizon,
			     double longest_ns, struct process_times times[SIDES])
{
	struct solo_run *base = &pairing->solo[BASE], *head = &pairing->solo[HEAD];
	for (enum side side = BASE; side < SIDES; side++) {
		pairing->solo[side].launch = pairing->launches[side];
		pairing->solo[side].plan =
			horizon_plan_of(pairing->launches[side], horizon, longest_ns);
	}
	struct horizon_plan asked = base->plan;
	TRY(run_alone(pairing, BASE, times));
	if (counts_runs(pairing, BASE) == counts_runs(pairing, HEAD))
		head->plan = horizon_plan_of_head(asked, base->iterations,
						  process_times_whole_ns(&times[BASE]));
	head->cpus = base->cpus;
	TRY(run_alone(pairing, HEAD, times));

	pairing->cpus = CPU_COUNT(&base->cpus) > CPU_COUNT(&head->cpus) ? base->cpus : head->cpus;
	base->cpus = head->cpus = pairing->cpus;
	pairing->is_alone_on_one_cpu = solo_run_is_alone(base) && solo_run_is_alone(head);
	base->pace.has_children = head->pace.has_children |= base->pace.has_children;
	for (enum side side = BASE; side < SIDES; side++)
		pairing->ns_per_op[side] =
			process_times_whole_ns(&times[side]) / (double)times[side].total.iterations;
	return NULL;
}

struct error *pairing_run_alone(struct pairing *pairing, struct process_times times[SIDES])
{
	enum side first = side_at_random();
	TRY(run_alone(pairing, first, times));
	return run_alone(pairing, side_other(first), times);
}

struct turn_plan pairing_turns(const struct pairing *pairing, double turn_ns)
{
	if (pairing->launches[BASE]->runs_once || pairing->launches[HEAD]->runs_once)
		turn_ns = INFINITY;
	else if (counts_runs(pairing, BASE) || counts_runs(pairing, HEAD))
		turn_ns = 0;
	for (enum side side = BASE; side < SIDES; side++)
		if (pairing->solo[side].step > 1)
			turn_ns = fmax(turn_ns,
				       (double)pairing->solo[side].step * pairing->ns_per_op[side]);
	uint64_t iterations[SIDES] = { pairing->solo[BASE].iterations,
				       pairing->solo[HEAD].iterations };
	return horizon_plan_turns(iterations, pairing->ns_per_op, turn_ns);
}

static struct error *begin(struct pair *pair, enum side side, const cpu_set_t *cpus)
{
	struct pairing *pairing = pair->pairing;
	struct worker_options options = { .cpus = cpus };
	if (pair->is_impatient)
		options.timeout_ns = (uint64_t)(LEAST_PATIENCE_NS +
						PATIENCE_IN_LIVES * pairing->solo[side].life_ns);
	pairing->at_fault = side;
	return worker_begin(pairing->launches[side], options, &pair->workers[side]);
}

static struct error *await_ready(struct pair *pair, enum side side)
{
	pair->pairing->at_fault = side;
	TRY(worker_await_ready(pair->workers[side]));
	worker_suspend(pair->workers[side]);
	return NULL;
}

static struct error *start_in_turn(struct pair *pair, enum side side)
{
	for (int i = 0; i < SIDES; i++, side = side_other(side)) {
		TRY(begin(pair, side, &pair->pairing->cpus));
		TRY(await_ready(pair, side));
	}
	return NULL;
}

// On all the CPUs that they may use. A runtime also sizes itself by those that it starts on, and
// compiles on the spare ones.
static struct error *start_at_once(struct pair *pair, enum side first)
{
	cpu_set_t cpus;
	TRY(cpus_declared(program_of(pair->pairing, HEAD), &cpus));
	TRY(begin(pair, first, &cpus));
	TRY(begin(pair, side_other(first), &cpus));
	TRY(await_ready(pair, first));
	return await_ready(pair, side_other(first));
}

static struct error *warm_managed(struct pair *pair, enum side side)
{
	enum side order[SIDES];
	struct worker *workers[SIDES];
	int count = 0;
	for (int i = 0; i < SIDES; i++, side = side_other(side)) {
		if (!runtime_warms_slowly(program_of(pair->pairing, side)))
			continue;
		order[count] = side;
		workers[count++] = pair->workers[side];
	}
	struct pace paces[SIDES];
	int at_fault;
	struct error *err = warm_up_together(workers, count, paces, &at_fault);
	if (err)
		pair->pairing->at_fault = order[at_fault];
	for (int i = 0; i < count && !err; i++)
		pair->paces[order[i]] = paces[i];
	return err;
}

// Sides with one horizon get the same iterations, which keeps them in step.
static struct error *warm_briefly(struct pair *pair, enum side side, bool is_again)
{
	const struct solo_run *solo = pair->pairing->solo;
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

struct error *pair_open(struct pairing *pairing, struct pair *pair)
{
	pair->pairing = pairing;
	struct solo_run *solo = pairing->solo;
	for (enum side side = BASE; side < SIDES; side++)
		solo_run_reload_files(&solo[side]);
	enum side first = side_at_random();
	bool is_managed = pairing_warms_slowly(pairing);
	bool at_once =
		is_managed || fmax(solo[BASE].setup_ns, solo[HEAD].setup_ns) > SLOW_SET_UP_NS;
	TRY(at_once ? start_at_once(pair, first) : start_in_turn(pair, first));
	TRY(is_managed ? warm_managed(pair, first) : warm_briefly(pair, first, false));

	enum side side = side_at_random();
	for (int i = 0; i < SIDES; i++, side = side_other(side)) {
		if (at_once)
			cpus_confine(pair->workers[side], &pairing->cpus);
		if (solo[side].pace.has_children)
			worker_find_helpers(pair->workers[side]);
		// Only now are the loop's pages in use.
		solo_run_copy_pages(&solo[side], pair->workers[side]);
	}
	// On their CPU, the runner keeps it from going idle between turns, which on a virtual
	// machine hands it back to the host.
	cpus_join(&pairing->cpus);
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
	pair->pairing->at_fault = side;
	TRY(worker_run(pair->workers[side], iterations, NULL, batch));
	worker_suspend(pair->workers[side]);
	return NULL;
}

struct error *pair_finish(struct pair *pair)
{
	for (enum side side = BASE; side < SIDES; side++) {
		pair->pairing->at_fault = side;
		TRY(worker_finish(pair->workers[side]));
	}
	return NULL;
}
