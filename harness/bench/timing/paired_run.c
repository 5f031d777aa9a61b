#include "bench/timing/paired_run.h"

#include "base/clock.h"
#include "bench/timing/same_code.h"
#include "bench/worker/batch.h"
#include "probe/other_load.h"
#include "stats/sequence.h"

#include <math.h>

// The noise of a shared machine moves in milliseconds, and shorter turns see the same of it.
#define SHORTEST_TURN_NS 200e3
#define LONGEST_TURN_NS 20e6
#define TURN_GROWTH 4
// Turns are lengthened while they cost a side this much in lost cache.
#define MOST_SLOWDOWN_BY_TURNS 1.08
#define CHECK_BLOCKS 3
#define CHECK_TURNS 4

#define USUAL_PAIR_NS 24e6
// So that a pair meets a cost that is paid once in a few hundred iterations.
#define WANTED_ITERATIONS 400
#define FEWEST_PAIRS 3
// A budget buys this many pairs of a managed runtime.
#define SLOW_START_PAIRS 8
// Starting a pair counts against the budget up to this much. A slow runtime's warm-up does not.
#define MOST_CHARGED_START_NS 60e6

// A change is not only called, but sized: to this much, or to a tenth of itself; with dear pairs,
// to a half.
#define WANTED_HALF_WIDTH 0.008

struct paired_run {
	struct pairing *pairing;
	const struct paired_run_goal *goal;
	struct measurement *const *sides;
	enum first_look first_look;
	uint64_t sizes[SIDES]; // of a turn; 0 until the first pair has chosen them
	double spent_ns;
	bool is_same_code;
	struct batch totals[SIDES]; // for batch_time_is_own, which one short turn could fool
	GArray *log_ratios, *cpu_ns_per_op[SIDES];
};

static void paired_run_cleanup(struct paired_run *run)
{
	g_array_unref(run->log_ratios);
	for (enum side side = BASE; side < SIDES; side++)
		g_array_unref(run->cpu_ns_per_op[side]);
}

static struct error *timed_turn(struct paired_run *run, struct pair *pair, enum side side,
				double *time_ns, double *cpu_ns)
{
	struct batch batch;
	TRY(pair_turn(pair, side, run->sizes[side], NULL, &batch));
	*time_ns = batch_time_ns(&batch, run->pairing->is_alone_on_one_cpu);
	run->totals[side].cpu_ns += batch.cpu_ns;
	run->totals[side].thread_cpu_ns += batch.thread_cpu_ns;
	run->totals[side].blocked += batch.blocked;
	// The CPU clocks are read around the elapsed time, and so hold a little more.
	*cpu_ns = fmin(batch.cpu_ns, *time_ns * CPU_COUNT(&run->pairing->cpus));
	return NULL;
}

// Runs each side several turns in a row. The first comes after the other side's, and the last
// after its own; the evidence is how much slower the first is, every time.
static struct error *slowdown_by_turns(struct paired_run *run, struct pair *pair, double *slowdown)
{
	double least[SIDES] = { INFINITY, INFINITY };
	for (int block = 0; block < CHECK_BLOCKS * SIDES; block++) {
		enum side side = block % SIDES;
		double times[CHECK_TURNS], cpu_ns;
		for (int turn = 0; turn < CHECK_TURNS; turn++)
			TRY(timed_turn(run, pair, side, &times[turn], &cpu_ns));
		least[side] = fmin(least[side], times[0] / times[CHECK_TURNS - 1]);
	}
	*slowdown = fmax(least[BASE], least[HEAD]);
	return NULL;
}

static double round_ns(const struct paired_run *run)
{
	return (double)run->sizes[BASE] * run->pairing->ns_per_op[BASE] +
	       (double)run->sizes[HEAD] * run->pairing->ns_per_op[HEAD];
}

static struct error *choose_turns(struct paired_run *run, struct pair *pair)
{
	for (double turn_ns = SHORTEST_TURN_NS, slowdown;; turn_ns *= TURN_GROWTH) {
		pair_turn_sizes(run->pairing, turn_ns, run->sizes);
		turn_ns = round_ns(run) / SIDES;
		if (worker_target(pair->workers[HEAD]).is_launcher ||
		    turn_ns * TURN_GROWTH >
			    fmin(LONGEST_TURN_NS, (double)run->goal->budget_ns / 100))
			return NULL;
		TRY(slowdown_by_turns(run, pair, &slowdown));
		if (slowdown < MOST_SLOWDOWN_BY_TURNS)
			return NULL;
	}
}

static int rounds_of_a_pair(const struct paired_run *run, double start_ns)
{
	double budget_ns = (double)run->goal->budget_ns;
	double for_iterations = WANTED_ITERATIONS * round_ns(run) / (double)run->sizes[HEAD];
	// A pair that is dear to start is run for longer.
	double pair_ns = fmax(USUAL_PAIR_NS, fmin(start_ns, budget_ns / 12));
	if (!run->pairing->launches[HEAD]->bench_case->program->is_command)
		pair_ns = fmax(pair_ns, fmin(for_iterations, budget_ns / 30));
	return (int)ceil(pair_ns * g_random_double_range(0.75, 1.25) / round_ns(run));
}

// Sums, since the median of the turns would be blind to an iteration that is only sometimes slow.
static struct error *run_rounds(struct paired_run *run, struct pair *pair, int most_rounds)
{
	double times[SIDES] = { 0 }, cpu_times[SIDES] = { 0 };
	// Handing over to a runtime is slow too, so the clock ends such a pair.
	uint64_t deadline_ns = run->first_look == FIRST_LOOK_SLOW_START
				       ? clock_now_ns() + run->goal->budget_ns / SLOW_START_PAIRS
				       : UINT64_MAX;
	int rounds = 0;
	for (; rounds < most_rounds && (!rounds || clock_now_ns() < deadline_ns); rounds++) {
		enum side side = side_at_random();
		for (int i = 0; i < SIDES; i++, side = side_other(side)) {
			double time_ns, cpu_ns;
			TRY(timed_turn(run, pair, side, &time_ns, &cpu_ns));
			times[side] += time_ns;
			cpu_times[side] += cpu_ns;
		}
	}
	TRY(pair_finish(pair));

	for (enum side side = BASE; side < SIDES; side++) {
		struct measurement *measurement = run->sides[side];
		double iterations = (double)rounds * (double)run->sizes[side];
		times[side] /= iterations;
		run->pairing->ns_per_op[side] = times[side];
		cpu_times[side] = fmax(cpu_times[side], 1) / iterations;
		g_array_append_val(measurement->process_ns_per_op, times[side]);
		g_array_append_val(run->cpu_ns_per_op[side], cpu_times[side]);
		measurement->iterations = fmax(measurement->iterations, 0) + iterations;
		measurement->peak_rss_bytes = fmax(measurement->peak_rss_bytes,
						   worker_peak_rss_bytes(pair->workers[side]));
	}
	double log_ratio = log(times[HEAD] / times[BASE]);
	g_array_append_val(run->log_ratios, log_ratio);
	return NULL;
}

static struct error *run_pair(struct paired_run *run)
{
	uint64_t began_ns = clock_now_ns();
	SCOPED(pair) struct pair pair = { 0 };
	TRY(pair_open(run->pairing, &pair));
	double start_ns = (double)(clock_now_ns() - began_ns);
	for (enum side side = BASE; side < SIDES && pair.paces[side].warm_up_ns > 0; side++)
		pace_describe(&pair.paces[side], run->sides[side]);
	if (!run->sizes[HEAD]) {
		run->is_same_code = same_code(pair.workers[BASE], pair.workers[HEAD]);
		TRY(choose_turns(run, &pair));
	}
	TRY(run_rounds(run, &pair, rounds_of_a_pair(run, start_ns)));
	if (run->first_look == FIRST_LOOK_SLOW_START) {
		run->spent_ns +=
			fmax((double)run->goal->budget_ns / SLOW_START_PAIRS, round_ns(run));
		return NULL;
	}
	run->spent_ns +=
		(double)(clock_now_ns() - began_ns) - fmax(start_ns - MOST_CHARGED_START_NS, 0);
	return NULL;
}

// Looks at the interval, and says whether there is no more to learn.
static bool look(const struct paired_run *run, bool is_last, struct paired_run_outcome *outcome)
{
	const struct paired_run_goal *goal = run->goal;
	struct interval change =
		sequence_interval(run->first_look, (const double *)run->log_ratios->data,
				  run->log_ratios->len, goal->cases, is_last);
	enum verdict verdict = isnan(goal->threshold) ? VERDICT_INCONCLUSIVE
						      : sequence_verdict(change, goal->threshold);
	// All the looks hold at once, so a verdict once reached stands.
	if (verdict != VERDICT_INCONCLUSIVE || outcome->verdict == VERDICT_INCONCLUSIVE) {
		outcome->change = change;
		outcome->verdict = verdict;
	}
	double half_width = (log1p(change.high) - log1p(change.low)) / 2;
	bool is_sized = half_width <= fmax(WANTED_HALF_WIDTH, fabs(log1p(change.value)) / 10);
	if (run->first_look == FIRST_LOOK_SLOW_START)
		is_sized |= half_width <= fabs(log1p(change.value)) / 2;
	if (isnan(goal->threshold))
		return is_sized;
	return verdict == VERDICT_SAME || (verdict != VERDICT_INCONCLUSIVE && is_sized);
}

// The mean of the logarithms, so that the ratio of the two sides is the pairs' own.
static double geometric_mean(const GArray *figures)
{
	double sum = 0;
	for (guint i = 0; i < figures->len; i++)
		sum += log(g_array_index(figures, double, i));
	return exp(sum / figures->len);
}

struct error *paired_run_run(struct pairing *pairing, const struct paired_run_goal *goal,
			     struct measurement *const sides[SIDES],
			     struct paired_run_outcome *outcome)
{
	SCOPED(paired_run)
	struct paired_run run = { .pairing = pairing, .goal = goal, .sides = sides };
	run.first_look = pairing_warms_slowly(pairing) ? FIRST_LOOK_SLOW_START : FIRST_LOOK_USUAL;
	run.log_ratios = g_array_new(FALSE, FALSE, sizeof(double));
	for (enum side side = BASE; side < SIDES; side++)
		run.cpu_ns_per_op[side] = g_array_new(FALSE, FALSE, sizeof(double));
	*outcome = (struct paired_run_outcome){ .change = INTERVAL_UNKNOWN,
						.verdict = VERDICT_INCONCLUSIVE };

	struct other_load_mark mark = other_load_mark();
	for (bool is_over = false; !is_over;) {
		TRY(run_pair(&run));
		int pairs = ++outcome->pairs;
		double share = run.spent_ns / (double)goal->budget_ns;
		if (goal->on_pair)
			goal->on_pair(goal->context, share);
		bool is_last = pairs >= FEWEST_PAIRS && share * (pairs + 1) / pairs > 1.001;
		if (is_last || sequence_is_look(run.first_look, pairs))
			is_over = look(&run, is_last, outcome) || is_last;
	}

	outcome->is_same_code = run.is_same_code;
	outcome->crowded = other_load_since(mark);
	for (enum side side = BASE; side < SIDES; side++) {
		if (!batch_time_is_own(&run.totals[side], pairing->is_alone_on_one_cpu))
			sides[side]->crowded = outcome->crowded;
		sides[side]->ns_per_op = geometric_mean(sides[side]->process_ns_per_op);
		sides[side]->cpus = CPU_COUNT(&pairing->cpus);
		outcome->cpu_ns_per_op[side] = geometric_mean(run.cpu_ns_per_op[side]);
	}
	return NULL;
}
