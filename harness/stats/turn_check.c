#include "stats/turn_check.h"

#include "stats/location.h"

#define FEWEST_PAIRS_ALONE 3
#define MOST_PAIRS_ALONE 5
#define NOISE_ALLOWED 2 // standard deviations
// A program's own phases pass for noise, so ratios this far apart always get a second look.
#define MOST_NOISE_IN_RATIO 0.1
// Every turn starts with cold caches, which costs both sides alike.
#define USUAL_COST_OF_TURNS 0.15
#define NOTABLE_SLEEP 0.03
#define STRAY_SLEEPS 2
#define SLEEPS_GROWTH 4
#define FALSE_ALARM_CHANCE 0.005

enum symptom {
	SYMPTOM_RATIO,
	SYMPTOM_BASE_TIME,
	SYMPTOM_HEAD_TIME,
	SYMPTOM_BASE_SLEEP,
	SYMPTOM_HEAD_SLEEP,
	SYMPTOM_BASE_SLEEPS,
	SYMPTOM_HEAD_SLEEPS,
	SYMPTOMS,
};

// How far a pair alone lies from the pair in turns, where 1 is as far as it may.
static double distance(enum symptom symptom, struct horizon_times in_turns,
		       struct horizon_times alone, double least, double noise)
{
	double allowed = fmax(least, noise);
	double base = log(alone.ns_per_op[BASE] / in_turns.ns_per_op[BASE]);
	double head = log(alone.ns_per_op[HEAD] / in_turns.ns_per_op[HEAD]);
	if (symptom == SYMPTOM_RATIO)
		return (head - base) / fmax(least, fmin(noise, MOST_NOISE_IN_RATIO));
	if (symptom == SYMPTOM_BASE_TIME || symptom == SYMPTOM_HEAD_TIME)
		return (symptom == SYMPTOM_BASE_TIME ? base : head) /
		       (allowed + USUAL_COST_OF_TURNS);
	enum side side =
		symptom == SYMPTOM_BASE_SLEEP || symptom == SYMPTOM_BASE_SLEEPS ? BASE : HEAD;
	// On a busy machine, a program reaches its rate limit only in the quiet moments.
	if (symptom == SYMPTOM_BASE_SLEEPS || symptom == SYMPTOM_HEAD_SLEEPS)
		return alone.sleeps[side] / (STRAY_SLEEPS + SLEEPS_GROWTH * in_turns.sleeps[side]);
	// The machine's speed hardly moves this, so it shows a rate limit even where that is noisy.
	return (alone.asleep[side] - in_turns.asleep[side]) /
	       (NOTABLE_SLEEP + allowed * fmin(alone.asleep[side], in_turns.asleep[side]));
}

// Noise falls on either side, so one pair that is near, or on the other side, clears the turns.
static enum turn_finding judge(const double *distances, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!(distances[i] * copysign(1, distances[0]) > 1))
			return TURNS_AGREE;
	if (count < FEWEST_PAIRS_ALONE)
		return TURNS_IN_DOUBT;
	struct interval centre = location_interval(distances, count, LOCATION_ERROR);
	return centre.low * centre.high > 0 || count >= MOST_PAIRS_ALONE ? TURNS_DIFFER
									 : TURNS_IN_DOUBT;
}

enum turn_finding turn_check_against_alone(struct horizon_times in_turns,
					   const struct horizon_times *alone, size_t count,
					   double noise, double threshold)
{
	double change = log(in_turns.ns_per_op[HEAD] / in_turns.ns_per_op[BASE]);
	double least = fmax(threshold, fabs(change) / 4);
	enum turn_finding worst = count ? TURNS_AGREE : TURNS_IN_DOUBT;
	g_autofree double *distances = g_new(double, count);
	for (enum symptom symptom = 0; symptom < SYMPTOMS && count; symptom++) {
		for (size_t i = 0; i < count; i++)
			distances[i] =
				distance(symptom, in_turns, alone[i], least, NOISE_ALLOWED * noise);
		enum turn_finding finding = judge(distances, count);
		worst = MAX(worst, finding);
	}
	return worst;
}

bool turn_check_clock_bias(const struct gap_rounds *rounds, size_t count, double gap_ns,
			   double change, double threshold, double *found)
{
	g_autofree double *biases = g_new(double, count);
	for (size_t i = 0; i < count; i++) {
		double base = rounds[i].after_gap_ns[BASE] - rounds[i].usual_ns[BASE];
		double head = rounds[i].after_gap_ns[HEAD] - rounds[i].usual_ns[HEAD];
		// Each side waits for as long as the other runs.
		biases[i] = (head / (1 + change) - base * (1 + change)) / gap_ns;
	}
	struct interval bias = location_interval(biases, count, FALSE_ALARM_CHANCE);
	double notable = fmax(threshold / 4, fabs(log1p(change)) / 10);
	*found = bias.low * bias.high > 0 && fabs(bias.value) > notable ? bias.value : 0;
	return *found || (bias.low > -notable && bias.high < notable);
}
