#include "bench/timing/timed_pair.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "bench/timing/same_code.h"
#include "bench/timing/shared_files.h"
#include "bench/timing/turns.h"
#include "bench/worker/batch.h"
#include "probe/other_load.h"

#include <string.h>

#define MOST_DEMAND_RATIO 1.25

struct stopwatch {
	uint64_t began_ns;
	struct other_load_mark load;
};

static struct stopwatch begin(struct timed_pair *timed, enum pair_kind kind, const cpu_set_t *cpus)
{
	*timed = (struct timed_pair){ .figures.kind = kind };
	return (struct stopwatch){ clock_now_ns(), other_load_mark(cpus) };
}

// How many CPUs it used or waited for, on average.
static double demand_of(const struct process_times *times)
{
	return fmax(times->wanted_ns / batch_whole_ns(&times->total),
		    (times->cpu_ns + times->total.waited_ns) / times->total.elapsed_ns);
}

// Threads wait side by side, so their waiting costs the clock only its share.
static double idle_time_ns(const struct process_times *times, int cpus)
{
	double demand = demand_of(times);
	double waited_ns = fmax(demand * times->total.elapsed_ns - times->cpu_ns, 0);
	return fmin(times->time_ns, fmax(times->total.elapsed_ns - waited_ns / fmax(demand, 1),
					 times->cpu_ns / cpus));
}

static void add_side(const struct pair_plan *plan, const struct process_times *times,
		     enum side side, struct pair_figures *figures)
{
	const struct batch *total = &times->total;
	double iterations = (double)total->iterations;
	bool is_own = batch_time_is_own(total, plan->is_alone_on_one_cpu);
	figures->cost[side] = process_times_per_op(times);
	figures->idle_cost[side] =
		is_own || !(times->cpu_ns > 0)
			? figures->cost[side]
			: idle_time_ns(times, CPU_COUNT(&plan->cpus)) / iterations;
	figures->pause_cost[side] = total->pause_cost_ns / iterations;
	figures->asleep[side] = is_own ? 1 - times->cpu_ns / times->time_ns : NAN;
	figures->sleeps[side] = is_own ? total->blocked : NAN;
	figures->kept_waiting = fmax(figures->kept_waiting, total->waited_ns / total->elapsed_ns);
}

static void add_sides(const struct pair_plan *plan, struct timed_pair *timed)
{
	for (enum side side = BASE; side < SIDES; side++)
		add_side(plan, &timed->sides[side], side, &timed->figures);
}

static void end(const struct stopwatch *watch, struct pair_figures *figures)
{
	other_load_times(&watch->load, &figures->others_ns, &figures->cpus_ns);
	figures->spent_ns = (double)(clock_now_ns() - watch->began_ns);
}

struct error *timed_pair_settle(struct pair_plan *plan, struct horizon_setting horizon,
				double longest_ns, bool shares_machine, struct timed_pair *timed)
{
	// Its CPUs are not known yet, so it says nothing of their load.
	struct stopwatch watch = begin(timed, PAIR_ALONE, &(cpu_set_t){ 0 });
	TRY(pair_plan_settle(plan, horizon, longest_ns, shares_machine, timed->sides));
	if (!pair_plan_is_settled(plan))
		return NULL;
	add_sides(plan, timed);
	end(&watch, &timed->figures);
	// Threads that were just woken run less in parallel, and a turn is over before they
	// recover. That costs the sides alike only if they are equally parallel.
	double base = demand_of(&timed->sides[BASE]), head = demand_of(&timed->sides[HEAD]);
	if (!pair_plan_is_of_commands(plan) && CPU_COUNT(&plan->cpus) > 1 &&
	    !pair_plan_is_serial(plan) && fabs(log(head / base)) > log(MOST_DEMAND_RATIO))
		g_snprintf(timed->unsafe_turns, sizeof timed->unsafe_turns,
			   "base keeps %.1f CPUs busy and head %.1f, and turns hold parallel code "
			   "back",
			   base, head);
	return NULL;
}

// What only a live pair can show.
static void inspect(struct pair *pair, struct timed_pair *timed)
{
	pair->plan->is_same_code = same_code(pair->workers[BASE], pair->workers[HEAD]);
	const char *path = shared_file(pair->workers[BASE], pair->workers[HEAD]);
	if (path)
		g_snprintf(timed->unsafe_turns, sizeof timed->unsafe_turns,
			   "both sides use the file %s, and write to it", path);
}

static struct error *take_turns(struct pair_plan *plan, struct pair_order order,
				struct timed_pair *timed)
{
	SCOPED(pair) struct pair pair = { order.is_trial || order.is_shared, .stays = order.stays };
	TRY(pair_open(plan, &pair));
	bool is_first = !plan->turns.rounds;
	if (is_first)
		TRY(turns_choose(&pair));
	TRY(turns_run(&pair, timed->sides, &timed->figures));
	add_sides(plan, timed);
	for (enum side side = BASE; side < SIDES; side++) {
		timed->sides[side].peak_rss_bytes =
			order.is_shared ? NAN : worker_read_peak_rss_bytes(pair.workers[side]);
		timed->sides[side].pace = pair.paces[side];
	}
	if (is_first)
		inspect(&pair, timed);
	if (order.gap_share)
		TRY(turns_find_clock_bias(&pair, order.gap_share, &timed->figures));
	return pair_finish(&pair);
}

static struct error *try_turns(struct pair_plan *plan, struct pair_order order,
			       struct timed_pair *timed)
{
	struct error *err = take_turns(plan, order, timed);
	if (!err || interrupt_signal() || pair_plan_is_of_commands(plan))
		return err;
	if (!order.is_trial)
		return error_hint(err,
				  "it ran alone without error; if it cannot be stopped, or run "
				  "beside a copy of itself, use --schedule solo");
	timed->figures.kind = PAIR_NONE;
	g_snprintf(timed->unsafe_turns, sizeof timed->unsafe_turns,
		   "the sides cannot both be alive, or cannot be stopped (in turns, %s: %.*s)",
		   side_names[plan->at_fault], (int)strcspn(err->message, "\n"), err->message);
	error_free(err);
	return NULL;
}

struct error *timed_pair_run(struct pair_plan *plan, struct pair_order order,
			     struct timed_pair *timed)
{
	struct stopwatch watch = begin(timed, order.kind, &plan->cpus);
	timed->figures.layout = order.layout;
	timed->figures.is_shared = order.is_shared;
	if (order.kind == PAIR_ALONE) {
		TRY(pair_plan_run_alone(plan, timed->sides));
		add_sides(plan, timed);
	} else {
		TRY(try_turns(plan, order, timed));
	}
	end(&watch, &timed->figures);
	return NULL;
}
