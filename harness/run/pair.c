#include "run/pair.h"

#include "base/clock.h"
#include "run/cpus.h"
#include "run/warm_up.h"

#include <math.h>

#define FIRST_WARM_UP_NS (20 * NS_PER_MS)
#define LATER_WARM_UP_NS (2.0 * NS_PER_MS)
#define MOST_RATIO_FOR_EQUAL_TURNS 4

static const struct program *program_of(const struct pairing *pairing, enum side side)
{
	return pairing->launches[side]->bench_case->program;
}

static struct error *start(struct pair *pair, enum side side, const cpu_set_t *cpus)
{
	pair->pairing->at_fault = side;
	return worker_start(pair->pairing->launches[side], (struct worker_options){ .cpus = cpus },
			    &pair->workers[side]);
}

// Both run free first, to show how many CPUs they want and how fast they are.
static struct error *open_first(struct pairing *pairing, struct pair *pair)
{
	pairing->at_fault = HEAD;
	TRY(cpus_declared(program_of(pairing, HEAD), &pairing->cpus));
	bool is_parallel = false, has_children = false;
	enum side side = side_at_random();
	for (int i = 0; i < SIDES; i++, side = side_other(side)) {
		TRY(start(pair, side, &pairing->cpus));
		struct pace pace = { .run_size = pairing->run_size };
		TRY(warm_up_for_turns(pair->workers[side], FIRST_WARM_UP_NS, &pace));
		worker_pause(pair->workers[side]);
		pairing->ns_per_op[side] = pace.ns_per_op;
		pairing->run_size = pace.run_size;
		is_parallel |= pace.is_parallel;
		has_children |= pace.has_children;
	}
	if (program_of(pairing, HEAD)->cpus == CPUS_AUTO && !is_parallel)
		pairing->cpus = cpus_current(pair->workers[HEAD]);
	for (side = BASE; side < SIDES; side++)
		cpus_confine(pair->workers[side], &pairing->cpus);
	pairing->is_alone_on_one_cpu = CPU_COUNT(&pairing->cpus) == 1 && !has_children;
	pairing->is_settled = true;
	return NULL;
}

static struct error *open_later(struct pairing *pairing, struct pair *pair)
{
	enum side side = side_at_random();
	for (int i = 0; i < SIDES; i++, side = side_other(side)) {
		TRY(start(pair, side, &pairing->cpus));
		worker_pause(pair->workers[side]);
	}
	// Of a random length, so that the pairs do not all meet a periodic cost at the same phase.
	uint64_t sizes[SIDES];
	pair_turn_sizes(pairing, LATER_WARM_UP_NS * g_random_double_range(0.5, 1.5), sizes);
	struct batch batch;
	for (int i = 0; i < SIDES; i++, side = side_other(side))
		if (!program_of(pairing, side)->is_command)
			TRY(pair_turn(pair, side, sizes[side], NULL, &batch));
	return NULL;
}

struct error *pair_open(struct pairing *pairing, struct pair *pair)
{
	pair->pairing = pairing;
	TRY(pairing->is_settled ? open_later(pairing, pair) : open_first(pairing, pair));
	// On their CPU, the runner keeps it from going idle between turns, which on a virtual
	// machine hands it back to the host.
	cpus_join(&pairing->cpus);
	return NULL;
}

void pair_cleanup(struct pair *pair)
{
	for (enum side side = BASE; side < SIDES; side++)
		g_clear_pointer(&pair->workers[side], worker_close);
	cpus_avoid(NULL);
}

void pair_turn_sizes(const struct pairing *pairing, double turn_ns, uint64_t sizes[SIDES])
{
	const double *pace = pairing->ns_per_op;
	bool are_alike = fabs(log(pace[HEAD] / pace[BASE])) < log(MOST_RATIO_FOR_EQUAL_TURNS);
	for (enum side side = BASE; side < SIDES; side++) {
		if (program_of(pairing, side)->is_command)
			sizes[side] = pairing->launches[side]->runs_once ? pairing->run_size : 1;
		else
			sizes[side] = pace_iterations(
				are_alike ? sqrt(pace[BASE] * pace[HEAD]) : pace[side], turn_ns);
	}
}

struct error *pair_turn(struct pair *pair, enum side side, uint64_t iterations,
			const struct pump *pump, struct batch *batch)
{
	pair->pairing->at_fault = side;
	TRY(worker_run(pair->workers[side], iterations, pump, batch));
	worker_pause(pair->workers[side]);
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
