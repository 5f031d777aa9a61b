#include "stats/bias.h"

// The kernel counts its CPUs' time in ticks of 10 ms.
#define SHORTEST_FOR_LOAD_NS 500e6
// Of a measured time, the most that is put down to an error in the cost of its pauses.
#define MOST_PAUSE_ERROR 0.9

double bias_other_load(struct pair_list pairs)
{
	double cpus_ns = 0, others_ns = 0;
	for (size_t i = 0; i < pairs.count; i++) {
		cpus_ns += pairs.all[i].cpus_ns;
		others_ns += pairs.all[i].others_ns;
	}
	return cpus_ns >= SHORTEST_FOR_LOAD_NS ? fmax(others_ns, 0) / cpus_ns : NAN;
}

struct interval bias_widen(struct interval change, double factor)
{
	if (factor < 1)
		change.low = (1 + change.low) * factor - 1;
	if (factor > 1)
		change.high = (1 + change.high) * factor - 1;
	return change;
}

struct interval bias_allow_for_dilution(struct interval change, double dilution)
{
	change.low = fmax(fmin(change.low, change.low * dilution), -1);
	change.high = fmax(change.high, change.high * dilution);
	return change;
}

static struct pair_figures mean_of(struct pair_list pairs, enum pair_kind kind)
{
	struct pair_figures mean = { .kind = kind };
	double count = (double)pair_list_count(pairs, kind);
	FOR_PAIRS(pair, pairs, kind) {
		mean.kept_waiting += pair->kept_waiting / count;
		for (enum side side = BASE; side < SIDES; side++) {
			mean.cost[side] += pair->cost[side] / count;
			mean.idle_cost[side] += pair->idle_cost[side] / count;
			mean.pause_cost[side] += pair->pause_cost[side] / count;
			mean.sleeps[side] += pair->sleeps[side] / count;
		}
	}
	return mean;
}

static double idle_over_busy(struct pair_figures mean)
{
	return mean.idle_cost[HEAD] / mean.cost[HEAD] / (mean.idle_cost[BASE] / mean.cost[BASE]);
}

// What turns do to a program, waiting for a CPU does too. A side that waits for a share k of its
// time alone waits 1/k times as long again in turns, so the step from turns to alone goes on for k
// of itself. It is taken in the rate of work, from which a timer's takes a straight line.
static double idle_over_alone(double alone, double in_turns, double kept_waiting)
{
	double step = log1p(alone) - log1p(in_turns);
	return pow(1 - expm1(-fabs(step)) * kept_waiting, step < 0 ? -1 : 1);
}

struct interval bias_allow_for_load(struct interval change, struct pair_list pairs,
				    enum pair_kind kind, const struct turn_check *check)
{
	if (!(bias_other_load(pairs) > NOTABLE_LOAD))
		return change;
	struct pair_figures mean = mean_of(pairs, kind);
	change = bias_widen(change, idle_over_busy(mean));
	// A timer runs on while its program waits for a CPU, just as while it is stopped.
	double waits = mean.kept_waiting / (1 - mean.kept_waiting);
	struct interval by_gaps = bias_widen(change, exp(-check->clock_bias * waits));
	// Gaps do not always show one.
	if (kind == PAIR_ALONE &&
	    (check->fault == TURNS_FEED_A_TIMER || check->fault == TURNS_CHANGE_THE_RATIO))
		change = bias_widen(
			change, idle_over_alone(change.value, check->change, mean.kept_waiting));
	change.low = fmin(change.low, by_gaps.low);
	change.high = fmax(change.high, by_gaps.high);
	// And a rate limit refills, so the waiting may have replaced as much sleep.
	bool is_paced = check->fault == TURNS_HIDE_SLEEPS || check->fault == TURNS_CHANGE_THE_RATIO;
	for (enum side side = BASE; side < SIDES; side++)
		if (is_paced && mean.sleeps[side] >= 1)
			change = bias_widen(change, side == HEAD ? 1 + waits : 1 / (1 + waits));
	return change;
}

double bias_beyond_load(double bias, struct pair_list pairs, struct pair_list checked)
{
	if (bias == 1 || !(bias_other_load(pairs) > NOTABLE_LOAD))
		return bias;
	double rest = bias * idle_over_busy(mean_of(checked, PAIR_ALONE)) /
		      idle_over_busy(mean_of(pairs, PAIR_LONG));
	return CLAMP(rest, fmin(bias, 1), fmax(bias, 1));
}

struct interval bias_allow_for_pauses(struct interval change, struct pair_list pairs,
				      enum pair_kind kind)
{
	struct pair_figures mean = mean_of(pairs, kind);
	double most = fmax(mean.pause_cost[BASE] / mean.cost[BASE],
			   mean.pause_cost[HEAD] / mean.cost[HEAD]);
	if (!(most > 0))
		return change;
	// A pause is off by the same on both sides, so equal pauses only dilute a change.
	struct interval wide = change;
	for (int sign = -1; sign <= 1; sign += 2) {
		double scale = sign < 0 ? -fmin(1, MOST_PAUSE_ERROR / most) : 1;
		double base = scale * mean.pause_cost[BASE] / mean.cost[BASE];
		double head = scale * mean.pause_cost[HEAD] / mean.cost[BASE];
		wide.low = fmin(wide.low, fmax(1 + change.low + head, 0) / (1 + base) - 1);
		wide.high = fmax(wide.high, (1 + change.high + head) / (1 + base) - 1);
	}
	return wide;
}
