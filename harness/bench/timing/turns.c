#include "bench/timing/turns.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "bench/worker/batch.h"

#define TURN_GROWTH 4
// Turns are lengthened while they cost a side this much in lost cache.
#define MOST_SLOWDOWN_BY_TURNS 1.08
#define LONGEST_TURN_NS 20e6
#define CHECK_BLOCKS 3
#define CHECK_TURNS 4
// Of the gap before it: long enough for a woken thread to get its work done.
#define TURN_AFTER_GAP 0.02
#define TURN_NOISE 0.1 // by which two turns may differ by chance
#define SHORTEST_GAP_NS 5e6
#define LONGEST_GAP_NS 500e6

static struct error *timed_turn(struct pair *pair, enum side side, uint64_t size, double *time_ns)
{
	struct batch batch;
	TRY(pair_turn(pair, side, size, &batch));
	*time_ns = batch_time_ns(&batch, pair->plan->is_alone_on_one_cpu);
	return NULL;
}

// Runs each side several turns in a row. The first comes after the other side's, and the last
// after its own; the evidence is how much slower the first is, every time.
static struct error *slowdown_by_turns(struct pair *pair, double *slowdown)
{
	double least[SIDES] = { INFINITY, INFINITY };
	for (int block = 0; block < CHECK_BLOCKS * SIDES; block++) {
		enum side side = block % SIDES;
		double times[CHECK_TURNS];
		for (int turn = 0; turn < CHECK_TURNS; turn++)
			TRY(timed_turn(pair, side, pair->plan->turns.sizes[side], &times[turn]));
		least[side] = fmin(least[side], times[0] / times[CHECK_TURNS - 1]);
	}
	*slowdown = fmax(least[BASE], least[HEAD]);
	return NULL;
}

static double turn_ns_of(const struct pair_plan *plan, const struct turn_plan *turns)
{
	return (pair_plan_horizon_ns(plan, BASE) + pair_plan_horizon_ns(plan, HEAD)) / SIDES /
	       (double)turns->rounds;
}

// A collector on other CPUs is stopped and woken with every turn. The shortest turns hold it back,
// and add more noise than they remove.
static double shortest_turn_ns(const struct pair_plan *plan)
{
	bool collects_apart = pair_plan_is_serial(plan) && CPU_COUNT(&plan->cpus) > 1;
	return SHORTEST_TURN_NS * (collects_apart ? TURN_GROWTH : 1);
}

struct error *turns_choose(struct pair *pair)
{
	struct pair_plan *plan = pair->plan;
	for (double turn_ns = shortest_turn_ns(plan), slowdown;; turn_ns *= TURN_GROWTH) {
		plan->turns = pair_plan_turns(plan, turn_ns);
		turn_ns = fmax(turn_ns, turn_ns_of(plan, &plan->turns));
		if (worker_target(pair->workers[HEAD]).is_launcher ||
		    plan->turns.rounds / TURN_GROWTH < BLOCKS_IN_HORIZON ||
		    turn_ns * TURN_GROWTH > LONGEST_TURN_NS)
			return NULL;
		TRY(slowdown_by_turns(pair, &slowdown));
		if (slowdown < MOST_SLOWDOWN_BY_TURNS)
			return NULL;
	}
}

static struct error *run_block(struct pair *pair, uint64_t rounds,
			       struct process_times times[SIDES], struct block_costs *block)
{
	const struct pair_plan *plan = pair->plan;
	g_autofree void *room = g_new(double, rounds *SIDES);
	double(*costs)[SIDES] = room;
	for (uint64_t round = 0; round < rounds; round++) {
		enum side side = side_at_random();
		for (int i = 0; i < SIDES; i++, side = side_other(side)) {
			struct batch batch;
			TRY(pair_turn(pair, side, plan->turns.sizes[side], &batch));
			process_times_add(&times[side], &batch, plan->is_alone_on_one_cpu,
					  CPU_COUNT(&plan->cpus));
			costs[round][side] = batch_time_ns(&batch, plan->is_alone_on_one_cpu) /
					     (double)batch.iterations;
		}
	}
	*block = block_costs_of(room, rounds);
	return NULL;
}

struct error *turns_run(struct pair *pair, struct process_times times[SIDES],
			struct pair_figures *figures)
{
	const struct pair_plan *plan = pair->plan;
	uint64_t rounds = plan->turns.rounds, blocks = MIN(rounds, BLOCKS_IN_HORIZON);
	size_t count = figures->kind == PAIR_SHORT ? 1 : blocks;
	struct block_costs costs[BLOCKS_IN_HORIZON];
	for (enum side side = BASE; side < SIDES && !plan->is_alone_on_one_cpu; side++)
		times[side].wanted_ns = -worker_wanted_cpu_ns(pair->workers[side]);
	for (size_t i = 0; i < count; i++)
		TRY(run_block(pair, rounds * (i + 1) / blocks - rounds * i / blocks, times,
			      &costs[i]));
	for (enum side side = BASE; side < SIDES && !plan->is_alone_on_one_cpu; side++)
		times[side].wanted_ns += worker_wanted_cpu_ns(pair->workers[side]);
	pair_figures_set_blocks(figures, costs, count);
	return NULL;
}

// Adds to `extra_ns` what each side's turn takes, times the sign.
static struct error *add_round(struct pair *pair, const struct turn_plan *turns, enum side side,
			       int sign, double extra_ns[SIDES])
{
	for (int i = 0; i < SIDES; i++, side = side_other(side)) {
		double time_ns;
		TRY(timed_turn(pair, side, turns->sizes[side], &time_ns));
		extra_ns[side] += sign * time_ns;
	}
	return NULL;
}

struct error *turns_find_clock_bias(struct pair *pair, double gap_share,
				    struct pair_figures *figures)
{
	const struct pair_plan *plan = pair->plan;
	double gap_ns = CLAMP(gap_share * pair_plan_horizon_ns(plan, BASE), SHORTEST_GAP_NS,
			      LONGEST_GAP_NS);
	struct turn_plan turns =
		pair_plan_turns(plan, fmax(gap_ns * TURN_AFTER_GAP, SHORTEST_TURN_NS));
	// Turns as long as the gap are gaps themselves, and their noise would drown it.
	if (turn_ns_of(plan, &turns) > gap_ns)
		return NULL;
	double ratio = figures->cost[HEAD] / figures->cost[BASE], biases[SIDES];
	// The first to run after a gap finds the CPU colder, so they share that place.
	for (enum side first = BASE; first < SIDES; first++) {
		double extra_ns[SIDES] = { 0 };
		TRY(add_round(pair, &turns, first, -1, extra_ns));
		// The runner stays busy, or the CPU would go idle and come back slower.
		uint64_t until_ns = clock_now_ns() + (uint64_t)gap_ns;
		while (clock_now_ns() < until_ns && !interrupt_signal())
			continue;
		TRY(add_round(pair, &turns, first, 1, extra_ns));
		// Each side waits for as long as the other runs.
		biases[first] = (extra_ns[HEAD] / ratio - extra_ns[BASE] * ratio) / gap_ns;
	}
	// What only one of the gaps shows is noise.
	figures->had_gaps = true;
	double least = biases[fabs(biases[BASE]) < fabs(biases[HEAD]) ? BASE : HEAD];
	if (biases[BASE] * biases[HEAD] > 0 &&
	    fabs(least) * gap_ns > TURN_NOISE * turn_ns_of(plan, &turns))
		figures->clock_bias = least;
	return NULL;
}
