#include "bench/timing/pair.h"

#include "base/clock.h"
#include "bench/timing/fresh_pages.h"
#include "bench/worker/batch.h"
#include "bench/worker/cpus.h"
#include "runtime/runtime.h"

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

void pairing_cleanup(struct pairing *pairing)
{
	g_clear_pointer(&pairing->own_files, g_ptr_array_unref);
}

bool pairing_warms_slowly(const struct pairing *pairing)
{
	return runtime_warms_slowly(program_of(pairing, BASE)) ||
	       runtime_warms_slowly(program_of(pairing, HEAD));
}

static void settle(struct pairing *pairing, const struct pair *pair, const cpu_set_t *declared)
{
	const struct pace *paces = pair->paces;
	bool is_parallel = paces[BASE].is_parallel || paces[HEAD].is_parallel;
	bool is_pinned = program_of(pairing, HEAD)->cpus == CPUS_AUTO && !is_parallel;
	pairing->cpus = is_pinned ? cpus_current(pair->workers[HEAD]) : *declared;
	pairing->is_alone_on_one_cpu = CPU_COUNT(&pairing->cpus) == 1 &&
				       !paces[BASE].has_children && !paces[HEAD].has_children;
	for (enum side side = BASE; side < SIDES; side++)
		pairing->ns_per_op[side] = paces[side].ns_per_op;
	pairing->is_settled = true;
}

static struct error *warm_in_turn(struct pair *pair, enum side side, const cpu_set_t *cpus)
{
	for (int i = 0; i < SIDES; i++, side = side_other(side)) {
		TRY(start(pair, side, cpus));
		struct pace *pace = &pair->paces[side];
		pace->run_size = pair->pairing->run_size;
		TRY(warm_up_for_turns(pair->workers[side], FIRST_WARM_UP_NS, pace));
		worker_pause(pair->workers[side]);
		pair->pairing->run_size = pace->run_size;
	}
	return NULL;
}

static struct error *warm_at_once(struct pair *pair, enum side first, const cpu_set_t *cpus)
{
	enum side order[SIDES] = { first, side_other(first) };
	struct worker *workers[SIDES];
	for (int i = 0; i < SIDES; i++) {
		TRY(start(pair, order[i], cpus));
		workers[i] = pair->workers[order[i]];
	}
	struct pace paces[SIDES];
	int at_fault;
	struct error *err = warm_up_together(workers, SIDES, paces, &at_fault);
	if (err)
		pair->pairing->at_fault = order[at_fault];
	for (int i = 0; i < SIDES && !err; i++)
		pair->paces[order[i]] = paces[i];
	return err;
}

static void copy_pages(struct pair *pair, enum side side)
{
	for (int i = 0; i < SIDES; i++, side = side_other(side))
		if (!fresh_pages_copy(pair->workers[side]))
			pair->pairing->stuck_pages = "a worker may not be written to through /proc";
}

// The first pair runs free, to show how many CPUs it wants and how fast it is. So does every
// managed one: a runtime sizes itself by the CPUs that it starts on, and compiles on the spare
// ones.
static struct error *open_free(struct pairing *pairing, struct pair *pair)
{
	pairing->at_fault = HEAD;
	cpu_set_t cpus;
	TRY(cpus_declared(program_of(pairing, HEAD), &cpus));
	bool at_once = runtime_warms_slowly(program_of(pairing, BASE)) &&
		       runtime_warms_slowly(program_of(pairing, HEAD));
	TRY((at_once ? warm_at_once : warm_in_turn)(pair, side_at_random(), &cpus));
	if (!pairing->is_settled)
		settle(pairing, pair, &cpus);
	for (enum side side = BASE; side < SIDES; side++)
		cpus_confine(pair->workers[side], &pairing->cpus);
	copy_pages(pair, side_at_random());
	return NULL;
}

// For a random time, so that the pairs do not all meet a periodic cost at the same phase. Warming
// `again` is left out where one iteration is long enough to hide a cold start.
static struct error *warm_briefly(struct pair *pair, enum side side, bool again)
{
	uint64_t sizes[SIDES];
	pair_turn_sizes(pair->pairing, LATER_WARM_UP_NS / 2 * g_random_double_range(0.5, 1.5),
			sizes);
	struct batch batch;
	for (int i = 0; i < SIDES; i++, side = side_other(side))
		if (!program_of(pair->pairing, side)->is_command &&
		    !(again && pair->pairing->ns_per_op[side] > FIRST_WARM_UP_NS))
			TRY(pair_turn(pair, side, sizes[side], NULL, &batch));
	return NULL;
}

static struct error *open_confined(struct pairing *pairing, struct pair *pair)
{
	enum side side = side_at_random();
	for (int i = 0; i < SIDES; i++, side = side_other(side)) {
		TRY(start(pair, side, &pairing->cpus));
		worker_pause(pair->workers[side]);
	}
	TRY(warm_briefly(pair, side, false));
	// Only now are the loop's pages in use. Their copies are not yet in the CPU's caches.
	copy_pages(pair, side);
	return warm_briefly(pair, side, true);
}

struct error *pair_open(struct pairing *pairing, struct pair *pair)
{
	pair->pairing = pairing;
	if (!pairing->own_files)
		pairing->own_files = fresh_pages_files(pairing->launches, SIDES);
	if (!fresh_pages_reload(pairing->own_files))
		pairing->stuck_pages = "the command's files are on a tmpfs, and not on a disk";
	TRY(pairing->is_settled && !pairing_warms_slowly(pairing) ? open_confined(pairing, pair)
								  : open_free(pairing, pair));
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
			sizes[side] = batch_iterations(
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
