#include "bench/timing/turns.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "bench/worker/batch.h"
#include "stats/turn_check.h"

#define TURN_GROWTH 4
// Turns are lengthened while they cost a side this much in lost cache.
#define MOST_SLOWDOWN_BY_TURNS 1.08
#define CHECK_BLOCKS 3
#define CHECK_TURNS 4
// Of the gap before it: long enough for a woken thread to get its work done.
#define TURN_AFTER_GAP 0.05

static struct error *timed_turn(struct pair *pair, enum side side, uint64_t size, double *time_ns)
{
	struct batch batch;
	TRY(pair_turn(pair, side, size, &batch));
	*time_ns = batch_time_ns(&batch, pair->pairing->is_alone_on_one_cpu);
	return NULL;
}

// Runs each side several turns in a row. The first comes after the other side's, and the last
// after its own; the evidence is how much slower the first is, every time.
static struct error *slowdown_by_turns(struct pair *pair, const struct turn_plan *plan,
				       double *slowdown)
{
	double least[SIDES] = { INFINITY, INFINITY };
	for (int block = 0; block < CHECK_BLOCKS * SIDES; block++) {
		enum side side = block % SIDES;
		double times[CHECK_TURNS];
		for (int turn = 0; turn < CHECK_TURNS; turn++)
			TRY(timed_turn(pair, side, plan->sizes[side], &times[turn]));
		least[side] = fmin(least[side], times[0] / times[CHECK_TURNS - 1]);
	}
	*slowdown = fmax(least[BASE], least[HEAD]);
	return NULL;
}

double turns_round_ns(const struct pairing *pairing, const struct turn_plan *plan)
{
	return (double)plan->sizes[BASE] * pairing->ns_per_op[BASE] +
	       (double)plan->sizes[HEAD] * pairing->ns_per_op[HEAD];
}

struct error *turns_choose(struct pair *pair, double longest_ns, struct turn_plan *plan)
{
	for (double turn_ns = SHORTEST_TURN_NS, slowdown;; turn_ns *= TURN_GROWTH) {
		*plan = pairing_turns(pair->pairing, turn_ns);
		turn_ns = fmax(turn_ns, turns_round_ns(pair->pairing, plan) / SIDES);
		if (worker_target(pair->workers[HEAD]).is_launcher || plan->rounds == 1 ||
		    turn_ns * TURN_GROWTH > longest_ns)
			return NULL;
		TRY(slowdown_by_turns(pair, plan, &slowdown));
		if (slowdown < MOST_SLOWDOWN_BY_TURNS)
			return NULL;
	}
}

struct error *turns_run(struct pair *pair, const struct turn_plan *plan, uint64_t rounds,
			uint64_t rounds_in_window, struct process_times times[SIDES],
			struct pair_figures *figures)
{
	const struct pairing *pairing = pair->pairing;
	g_autofree struct round_times *timed = g_new(struct round_times, rounds);
	for (uint64_t round = 0; round < rounds; round++) {
		enum side side = side_at_random();
		for (int i = 0; i < SIDES; i++, side = side_other(side)) {
			struct batch batch;
			TRY(pair_turn(pair, side, plan->sizes[side], &batch));
			process_times_add(&times[side], &batch, pairing->is_alone_on_one_cpu,
					  CPU_COUNT(&pairing->cpus));
			timed[round].ns_per_op[side] =
				batch_time_ns(&batch, pairing->is_alone_on_one_cpu) /
				(double)batch.iterations;
		}
	}
	*figures = pair_figures_of(timed, rounds, rounds_in_window);
	return NULL;
}

static struct error *timed_round(struct pair *pair, const struct turn_plan *plan, enum side side,
				 double times_ns[SIDES])
{
	for (int i = 0; i < SIDES; i++, side = side_other(side))
		TRY(timed_turn(pair, side, plan->sizes[side], &times_ns[side]));
	return NULL;
}

static struct error *time_around_gap(struct pair *pair, const struct turn_plan *plan,
				     enum side first, double gap_ns, struct gap_rounds *timed)
{
	TRY(timed_round(pair, plan, first, timed->usual_ns));
	// The runner stays busy, or the CPU would go idle and come back slower.
	uint64_t until_ns = clock_now_ns() + (uint64_t)gap_ns;
	while (clock_now_ns() < until_ns && !interrupt_signal())
		continue;
	return timed_round(pair, plan, first, timed->after_gap_ns);
}

struct error *turns_find_clock_bias(struct pair *pair, struct gap_plan gaps, double change,
				    double threshold, double *bias)
{
	struct turn_plan plan = pairing_turns(pair->pairing, gaps.each_ns * TURN_AFTER_GAP);
	g_autofree struct gap_rounds *timed = g_new(struct gap_rounds, gaps.most);
	size_t count = 0;
	for (size_t wanted = gaps.fewest; wanted <= gaps.most; wanted *= 2) {
		// The first to run after a gap finds the CPU colder, so they share that place.
		for (; count < wanted; count++)
			TRY(time_around_gap(pair, &plan, count % SIDES, gaps.each_ns,
					    &timed[count]));
		if (turn_check_clock_bias(timed, count, gaps.each_ns, change, threshold, bias))
			break;
	}
	return NULL;
}
