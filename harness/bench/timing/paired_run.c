#include "bench/timing/paired_run.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/text.h"
#include "bench/timing/same_code.h"
#include "bench/timing/shared_files.h"
#include "bench/timing/turns.h"
#include "bench/worker/batch.h"
#include "probe/other_load.h"
#include "stats/load_check.h"
#include "stats/location.h"
#include "stats/sequence.h"
#include "stats/turn_check.h"

#include <string.h>

// With no budget set. Either grows by a few times the horizon, and for a tighter threshold.
#define NATIVE_LIMIT_NS 40e9
#define MANAGED_LIMIT_NS 90e9
#define HORIZONS_IN_LIMIT 4
#define USUAL_THRESHOLD 0.02
#define MOST_LIMIT_GROWTH 2
// Each side runs the horizon alone and in turns, and the short pairs need their time too.
#define HORIZONS_IN_BUDGET 6
#define FEWEST_MANAGED_PAIRS 8

#define SHORT_PAIR_NS 24e6
#define SHORT_PAIR_SHARE_OF_START 0.1
#define LEAST_SAVING 4 // how many short pairs a long one must cost, for there to be any
#define LONGEST_TURN_NS 20e6

// The short gap shows timers that fire often. The long one, half a horizon, shows any other.
#define SHORT_GAPS ((struct gap_plan){ 5e6, 12, 96 })
#define LONG_GAPS 6
#define LONGEST_GAP_NS 500e6
#define LEAST_BURSTS 0.01 // interrupts alone cause about this share

struct timed_pair {
	enum pair_kind kind;
	struct process_times sides[SIDES];
};

struct paired_run {
	struct pairing *pairing;
	const struct paired_run_goal *goal;
	struct paired_run_outcome *outcome;
	uint64_t began_ns;
	struct sequence sequence;
	GArray *timed; // of struct timed_pair: those that the sequence has
	GArray *alone; // the same, of those that ran alone to check the turns

	struct turn_plan turns; // zero until the first pair has chosen them
	uint64_t short_rounds;
	double clock_bias; // see turn_check_clock_bias
	bool has_checked_turns;
};

static void paired_run_cleanup(struct paired_run *run)
{
	sequence_cleanup(&run->sequence);
	g_array_unref(run->timed);
	g_array_unref(run->alone);
}

static double spent_ns(const struct paired_run *run)
{
	return (double)(clock_now_ns() - run->began_ns);
}

static double horizon_ns(const struct pairing *pairing, enum side side)
{
	return (double)pairing->solo[side].iterations * pairing->ns_per_op[side];
}

static double both_horizons_ns(const struct pairing *pairing)
{
	return horizon_ns(pairing, BASE) + horizon_ns(pairing, HEAD);
}

// Roughly what it takes to start, warm and end a pair.
static double start_ns(const struct pairing *pairing)
{
	const struct solo_run *solo = pairing->solo;
	double warm_up_ns = pairing_warms_slowly(pairing)
				    ? solo[BASE].pace.warm_up_ns + solo[HEAD].pace.warm_up_ns
				    : 0;
	return fmax(solo[BASE].setup_ns, solo[HEAD].setup_ns) + warm_up_ns;
}

static double short_pair_ns(const struct pairing *pairing)
{
	struct turn_plan shortest = pairing_turns(pairing, SHORTEST_TURN_NS);
	return fmax(fmax(SHORT_PAIR_NS, SHORT_PAIR_SHARE_OF_START * start_ns(pairing)),
		    turns_round_ns(pairing, &shortest));
}

static double usual_threshold(const struct paired_run *run)
{
	return run->goal->threshold > 0 ? run->goal->threshold : USUAL_THRESHOLD;
}

static void begin_sequence(struct paired_run *run, enum schedule schedule)
{
	const struct pairing *pairing = run->pairing;
	bool is_managed = pairing_warms_slowly(pairing);
	double limit_ns = (is_managed ? MANAGED_LIMIT_NS : NATIVE_LIMIT_NS) +
			  HORIZONS_IN_LIMIT * both_horizons_ns(pairing);
	limit_ns *= CLAMP(USUAL_THRESHOLD / usual_threshold(run), 1, MOST_LIMIT_GROWTH);
	sequence_cleanup(&run->sequence);
	g_array_set_size(run->timed, 0);
	run->sequence = sequence_begin((struct sequence_goal){
		.threshold = run->goal->threshold,
		.cases = run->goal->cases,
		.budget_ns = run->goal->budget_ns ? (double)run->goal->budget_ns : limit_ns,
		.fewest_pairs = is_managed && run->goal->threshold >= 0 ? FEWEST_MANAGED_PAIRS : 0,
		.has_short_pairs =
			schedule == SCHEDULE_TURNS && !pairing_is_of_commands(pairing) &&
			start_ns(pairing) + both_horizons_ns(pairing) >=
				LEAST_SAVING * (start_ns(pairing) + short_pair_ns(pairing)),
	});
	run->outcome->schedule = schedule;
}

static void add_pair(struct paired_run *run, const struct timed_pair *timed,
		     struct pair_figures figures, double cost_ns)
{
	g_array_append_vals(run->timed, timed, 1);
	run->sequence.spent_ns = spent_ns(run) - cost_ns;
	sequence_add(&run->sequence, timed->kind, figures, cost_ns);
	if (run->goal->on_pair)
		run->goal->on_pair(run->goal->context,
				   run->sequence.spent_ns / run->sequence.goal.budget_ns);
}

static void G_GNUC_PRINTF(2, 3) distrust_turns(struct paired_run *run, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *why = g_strdup_vprintf(format, args);
	va_end(args);
	if (!run->outcome->why_not_turns)
		run->outcome->why_not_turns = text_intern(why);
}

static bool must_leave_turns(const struct paired_run *run)
{
	return run->outcome->why_not_turns && run->goal->schedule != SCHEDULE_TURNS;
}

static struct error *check_clocks(struct paired_run *run, struct pair *pair, struct gap_plan gaps,
				  double log_ratio)
{
	struct turn_plan shortest = pairing_turns(run->pairing, 0);
	if (pairing_is_of_commands(run->pairing) || run->clock_bias ||
	    turns_round_ns(run->pairing, &shortest) > 2 * gaps.each_ns)
		return NULL;
	TRY(turns_find_clock_bias(pair, gaps, expm1(log_ratio), usual_threshold(run),
				  &run->clock_bias));
	if (run->clock_bias)
		distrust_turns(
			run,
			"%s does more work after it has been stopped, as it would if a timer "
			"drives it",
			side_names[run->clock_bias > 0 ? HEAD : BASE]);
	return NULL;
}

// What only a live pair can show, once its timing is over.
static struct error *inspect(struct paired_run *run, struct pair *pair, enum pair_kind kind,
			     struct pair_figures figures)
{
	if (!run->timed->len) {
		run->outcome->is_same_code = same_code(pair->workers[BASE], pair->workers[HEAD]);
		const char *path = shared_file(pair->workers[BASE], pair->workers[HEAD]);
		if (path)
			distrust_turns(run, "both sides use the file %s, and write to it", path);
		TRY(check_clocks(run, pair, SHORT_GAPS, figures.whole));
	}
	// A timer that fires more rarely works in bursts, and turns can at most double their share.
	if (kind == PAIR_LONG && !sequence_pairs(&run->sequence, PAIR_LONG) &&
	    figures.bursts > fmax(usual_threshold(run), LEAST_BURSTS))
		return check_clocks(
			run, pair,
			(struct gap_plan){ fmin(horizon_ns(run->pairing, BASE) / 2, LONGEST_GAP_NS),
					   LONG_GAPS, LONG_GAPS },
			figures.whole);
	return NULL;
}

static struct error *choose_turns(struct paired_run *run, struct pair *pair)
{
	TRY(turns_choose(pair, fmin(LONGEST_TURN_NS, run->sequence.goal.budget_ns / 100),
			 &run->turns));
	double rounds = short_pair_ns(run->pairing) / turns_round_ns(run->pairing, &run->turns);
	run->short_rounds = MIN((uint64_t)ceil(rounds), run->turns.rounds);
	return NULL;
}

static struct error *run_in_turns(struct paired_run *run, struct pair *pair, enum pair_kind kind)
{
	double began_ns = spent_ns(run);
	TRY(pair_open(run->pairing, pair));
	double cost_ns = spent_ns(run) - began_ns;
	if (!run->turns.rounds)
		TRY(choose_turns(run, pair));

	began_ns = spent_ns(run);
	struct timed_pair timed = { .kind = kind };
	struct pair_figures figures;
	TRY(turns_run(pair, &run->turns, kind == PAIR_LONG ? run->turns.rounds : run->short_rounds,
		      run->short_rounds, timed.sides, &figures));
	cost_ns += spent_ns(run) - began_ns;
	for (enum side side = BASE; side < SIDES; side++) {
		timed.sides[side].peak_rss_bytes = worker_read_peak_rss_bytes(pair->workers[side]);
		timed.sides[side].pace = pair->paces[side];
	}
	TRY(inspect(run, pair, kind, figures));
	began_ns = spent_ns(run);
	TRY(pair_finish(pair));
	add_pair(run, &timed, figures, cost_ns + spent_ns(run) - began_ns);
	return NULL;
}

// Both sides have run alone, so if the first pair of a kind fails, turns are the cause.
static struct error *try_in_turns(struct paired_run *run, enum pair_kind kind)
{
	bool is_first_of_kind =
		!sequence_pairs(&run->sequence, kind) && !pairing_is_of_commands(run->pairing);
	SCOPED(pair)
	struct pair pair = { .is_impatient =
				     is_first_of_kind && run->goal->schedule != SCHEDULE_TURNS };
	struct error *err = run_in_turns(run, &pair, kind);
	if (!err || interrupt_signal() || pairing_is_of_commands(run->pairing))
		return err;
	if (!pair.is_impatient)
		return error_hint(err,
				  "it ran alone without error; if it cannot be stopped, or run "
				  "beside a copy of itself, use --schedule solo");
	distrust_turns(
		run, "the sides cannot both be alive, or cannot be stopped (in turns, %s: %.*s)",
		side_names[run->pairing->at_fault], (int)strcspn(err->message, "\n"), err->message);
	error_free(err);
	return NULL;
}

static struct horizon_times horizon_times_of(const struct paired_run *run,
					     const struct timed_pair *timed)
{
	struct horizon_times times;
	for (enum side side = BASE; side < SIDES; side++) {
		const struct process_times *process = &timed->sides[side];
		bool is_own = batch_time_is_own(&process->total, run->pairing->is_alone_on_one_cpu);
		times.ns_per_op[side] = process_times_per_op(process);
		times.asleep[side] = is_own ? 1 - process->cpu_ns / process->time_ns : NAN;
		times.sleeps[side] = is_own ? process->total.blocked : NAN;
	}
	return times;
}

// Of the ratio of a pair that runs alone: the machine's drift between the two, and their luck.
static double noise_alone(const struct sequence *sequence)
{
	const GArray *figures =
		sequence->figures[sequence->goal.has_short_pairs ? PAIR_SHORT : PAIR_LONG];
	g_autofree double *ratios = g_new(double, figures->len);
	for (guint i = 0; i < figures->len; i++)
		ratios[i] = g_array_index(figures, struct pair_figures, i).whole;
	double drift = g_array_index(sequence->figures[PAIR_LONG], struct pair_figures, 0).drift;
	return M_SQRT2 * hypot(drift, sqrt(location_clipped_variance(ratios, figures->len)));
}

static struct error *run_alone(struct paired_run *run, struct timed_pair *timed)
{
	*timed = (struct timed_pair){ .kind = PAIR_LONG };
	return pairing_run_alone(run->pairing, timed->sides);
}

static struct error *check_against_alone(struct paired_run *run)
{
	run->has_checked_turns = true;
	const struct timed_pair *in_turns = &g_array_index(run->timed, struct timed_pair, 0);
	while (in_turns->kind != PAIR_LONG)
		in_turns++;
	struct horizon_times turns = horizon_times_of(run, in_turns);
	g_autoptr(GArray) alone = g_array_new(FALSE, FALSE, sizeof(struct horizon_times));
	for (struct timed_pair timed = g_array_index(run->alone, struct timed_pair, 0);;) {
		struct horizon_times times = horizon_times_of(run, &timed);
		g_array_append_val(alone, times);
		enum turn_finding finding = turn_check_against_alone(
			turns, (const struct horizon_times *)alone->data, alone->len,
			noise_alone(&run->sequence), usual_threshold(run));
		if (finding == TURNS_DIFFER)
			distrust_turns(
				run,
				"taking turns changes the program (base and head took %s and "
				"%s in turns, but %s and %s alone)",
				quantity_duration(turns.ns_per_op[BASE]).text,
				quantity_duration(turns.ns_per_op[HEAD]).text,
				quantity_duration(times.ns_per_op[BASE]).text,
				quantity_duration(times.ns_per_op[HEAD]).text);
		if (finding != TURNS_IN_DOUBT)
			return NULL;
		TRY(run_alone(run, &timed));
		g_array_append_val(run->alone, timed);
	}
}

// Threads that were just woken run less in parallel, and a turn is over before they recover. That
// costs the sides alike only if they are equally parallel.
static void check_threads(struct paired_run *run)
{
	const struct pairing *pairing = run->pairing;
	double base = pairing->solo[BASE].demand, head = pairing->solo[HEAD].demand;
	if (!pairing_is_of_commands(pairing) && CPU_COUNT(&pairing->cpus) > 1 &&
	    load_check_demands_differ(base, head))
		distrust_turns(run,
			       "base keeps %.1f CPUs busy and head %.1f, and turns hold "
			       "parallel code back",
			       base, head);
}

static struct error *take_turns(struct paired_run *run)
{
	begin_sequence(run, SCHEDULE_TURNS);
	check_threads(run);
	run->has_checked_turns = pairing_is_of_commands(run->pairing);
	for (enum pair_kind kind;
	     !must_leave_turns(run) && (kind = sequence_next(&run->sequence)) != PAIR_NONE;) {
		TRY(try_in_turns(run, kind));
		if (run->sequence.looks && !run->has_checked_turns && !run->outcome->why_not_turns)
			TRY(check_against_alone(run));
	}
	return NULL;
}

static void add_alone(struct paired_run *run, const struct timed_pair *timed)
{
	struct pair_figures figures = { .whole = log(process_times_per_op(&timed->sides[HEAD]) /
						     process_times_per_op(&timed->sides[BASE])) };
	add_pair(run, timed, figures,
		 run->pairing->solo[BASE].life_ns + run->pairing->solo[HEAD].life_ns);
}

static struct error *go_solo(struct paired_run *run)
{
	begin_sequence(run, SCHEDULE_SOLO);
	// The first had other warm-ups than the rest, and its order was not random.
	for (guint i = 1; i < run->alone->len && !run->sequence.is_over; i++)
		add_alone(run, &g_array_index(run->alone, struct timed_pair, i));
	while (sequence_next(&run->sequence) != PAIR_NONE) {
		struct timed_pair timed;
		TRY(run_alone(run, &timed));
		add_alone(run, &timed);
	}
	return NULL;
}

// Levels are means of logarithms, so that the ratio of the two sides is the pairs' own.
static void describe_side(const struct paired_run *run, enum side side, struct batch *total,
			  struct measurement *measurement)
{
	double log_time = 0, log_cpu = 0, long_pairs = run->outcome->long_pairs;
	pace_describe(&run->pairing->solo[side].pace, measurement);
	for (guint i = 0; i < run->timed->len; i++) {
		const struct timed_pair *timed = &g_array_index(run->timed, struct timed_pair, i);
		const struct process_times *process = &timed->sides[side];
		double ns_per_op = process_times_per_op(process);
		pace_describe(&process->pace, measurement);
		measurement->iterations =
			fmax(measurement->iterations, 0) + (double)process->total.iterations;
		if (timed->kind == PAIR_LONG || !run->sequence.start_misleads)
			g_array_append_val(measurement->process_ns_per_op, ns_per_op);
		if (timed->kind != PAIR_LONG)
			continue;
		batch_sum(total, &process->total);
		log_time += log(ns_per_op) / long_pairs;
		log_cpu += log(fmax(process->cpu_ns, 1) / (double)process->total.iterations) /
			   long_pairs;
		measurement_add_peak(measurement, process->peak_rss_bytes);
		repeats_add(&measurement->repeats[METRIC_ALLOCATIONS],
			    process->total.allocations / (double)process->total.iterations);
		repeats_add(&measurement->repeats[METRIC_BYTES],
			    process->total.allocated_bytes / (double)process->total.iterations);
	}
	measurement->ns_per_op = exp(log_time);
	run->outcome->cpu_ns_per_op[side] = exp(log_cpu);
	measurement->bytes_per_op = total->allocated_bytes / (double)total->iterations;
	measurement->allocations_per_op = total->allocations / (double)total->iterations;
	measurement->untimed_ns_per_op = total->untimed_ns / (double)total->iterations;
	measurement->pause_cost_ns_per_op = total->pause_cost_ns / (double)total->iterations;
	solo_run_describe(&run->pairing->solo[side], measurement);
}

static void conclude(struct paired_run *run, struct measurement *const sides[SIDES])
{
	struct paired_run_outcome *outcome = run->outcome;
	const struct sequence *sequence = &run->sequence;
	outcome->verdict = sequence->verdict;
	outcome->pairs = (int)run->timed->len;
	outcome->long_pairs = (int)sequence_pairs(sequence, PAIR_LONG);
	outcome->spent_ns = spent_ns(run);
	outcome->start_change = sequence->start_misleads ? sequence->start.value : NAN;

	struct load_evidence load = { .crowded = outcome->crowded, .clock_bias = run->clock_bias };
	for (enum side side = BASE; side < SIDES; side++) {
		struct batch total = { 0 };
		describe_side(run, side, &total, sides[side]);
		bool is_own = batch_time_is_own(&total, run->pairing->is_alone_on_one_cpu);
		sides[side]->crowded = is_own ? NAN : outcome->crowded;
		load.includes_others |= !is_own;
		load.kept_waiting = fmax(load.kept_waiting, total.waited_ns / total.elapsed_ns);
		load.sleeps[side] =
			outcome->why_not_turns && is_own && total.blocked >= outcome->long_pairs;
		load.demand[side] = run->pairing->solo[side].demand;
	}
	load.cpu_change = outcome->cpu_ns_per_op[HEAD] / outcome->cpu_ns_per_op[BASE] - 1;
	outcome->change = load_check_widen(&load, sequence->change);
	outcome->is_load_decisive =
		outcome->verdict != VERDICT_INCONCLUSIVE &&
		!load_check_passes(&load, sequence->change, run->goal->threshold);
	if (outcome->is_load_decisive ||
	    (outcome->why_not_turns && outcome->schedule == SCHEDULE_TURNS))
		outcome->verdict = VERDICT_INCONCLUSIVE;
}

struct error *paired_run_run(struct pairing *pairing, const struct paired_run_goal *goal,
			     struct measurement *const sides[SIDES],
			     struct paired_run_outcome *outcome)
{
	*outcome = (struct paired_run_outcome){ 0 };
	SCOPED(paired_run)
	struct paired_run run = {
		.pairing = pairing,
		.goal = goal,
		.outcome = outcome,
		.began_ns = clock_now_ns(),
		.timed = g_array_new(FALSE, FALSE, sizeof(struct timed_pair)),
		.alone = g_array_new(FALSE, FALSE, sizeof(struct timed_pair)),
	};
	struct other_load_mark mark = other_load_mark();
	struct timed_pair first = { .kind = PAIR_LONG };
	TRY(pairing_settle(pairing, goal->horizon, (double)goal->budget_ns / HORIZONS_IN_BUDGET,
			   first.sides));
	g_array_append_val(run.alone, first);
	if (goal->schedule != SCHEDULE_SOLO)
		TRY(take_turns(&run));
	if (goal->schedule == SCHEDULE_SOLO || must_leave_turns(&run))
		TRY(go_solo(&run));
	outcome->crowded = other_load_since(mark);
	conclude(&run, sides);
	return NULL;
}
