// Every look has the same chance of error (Pocock, Biometrika 64, 1977), which makes the intervals
// repeated confidence intervals (Jennison and Turnbull, Journal of the Royal Statistical Society B
// 51, 1989). Hunter's inequality joins the looks, and Bonferroni's the cases.
#include "stats/sequence.h"

#include "stats/double_sampling.h"
#include "stats/location.h"

#define FEWEST_PAIRS 3
#define FIRST_LOOK_PAIRS 12
#define FIRST_LOOK_SLOW_PAIRS 5
#define SLOW_PAIR_NS 200e6
#define TIME_BETWEEN_LOOKS 1.4 // as a ratio
// Looks that far apart share most of their figures. Of the errors at one, at most this share are
// not errors at the one before (Efron, Biometrika 84, 1997).
#define SHARE_OF_NEW_ERRORS 0.7
// Time in bursts has a luck of its own, which short pairs do not show.
#define NOTABLE_BURSTS 0.05

// A change is not only called, but sized: to this much either way, or to this part of itself.
#define WANTED_HALF_WIDTH 0.015
#define WANTED_PART_OF_CHANGE 0.25
// After this long a verdict is enough.
#define LONGEST_SIZING_NS 8e9

struct sequence sequence_begin(struct sequence_goal goal)
{
	struct sequence sequence = { .goal = goal,
				     .change = INTERVAL_UNKNOWN,
				     .start = INTERVAL_UNKNOWN,
				     .verdict = VERDICT_INCONCLUSIVE };
	for (enum pair_kind kind = 0; kind < PAIR_KINDS; kind++)
		sequence.figures[kind] = g_array_new(FALSE, FALSE, sizeof(struct pair_figures));
	return sequence;
}

void sequence_cleanup(struct sequence *sequence)
{
	for (enum pair_kind kind = 0; kind < PAIR_KINDS; kind++)
		g_clear_pointer(&sequence->figures[kind], g_array_unref);
}

static double mean_cost_ns(const struct sequence *sequence, enum pair_kind kind)
{
	return sequence->cost_ns[kind] / (double)sequence_pairs(sequence, kind);
}

// The kind of pair whose spread the first look rests on.
static enum pair_kind main_kind(const struct sequence *sequence)
{
	return sequence->goal.has_short_pairs ? PAIR_SHORT : PAIR_LONG;
}

static bool has_pairs_for_a_look(const struct sequence *sequence)
{
	enum pair_kind kind = main_kind(sequence);
	bool are_slow = mean_cost_ns(sequence, kind) > SLOW_PAIR_NS;
	return sequence->looks || sequence_pairs(sequence, kind) >=
					  (are_slow ? FIRST_LOOK_SLOW_PAIRS : FIRST_LOOK_PAIRS);
}

static struct double_sample sample_of(const struct sequence *sequence)
{
	GArray *shorts = sequence->figures[PAIR_SHORT], *longs = sequence->figures[PAIR_LONG];
	return (struct double_sample){ (const struct pair_figures *)shorts->data, shorts->len,
				       (const struct pair_figures *)longs->data, longs->len };
}

static bool lacks_long_pairs(const struct sequence *sequence)
{
	struct double_sample sample = sample_of(sequence);
	return sample.long_count < FEWEST_PAIRS &&
	       (sequence->start_misleads ||
		(sample.long_count && sample.longs[0].bursts > NOTABLE_BURSTS));
}

enum pair_kind sequence_next(const struct sequence *sequence)
{
	if (sequence->is_over)
		return PAIR_NONE;
	if (!sequence->goal.has_short_pairs || sequence->start_misleads)
		return PAIR_LONG;
	// The first pair is a short one, since choosing its turns would age a long one.
	if (!sequence_pairs(sequence, PAIR_LONG))
		return sequence_pairs(sequence, PAIR_SHORT) ? PAIR_LONG : PAIR_SHORT;
	if (sequence_pairs(sequence, PAIR_SHORT) < FEWEST_PAIRS || !has_pairs_for_a_look(sequence))
		return PAIR_SHORT;
	if (lacks_long_pairs(sequence))
		return PAIR_LONG;
	double shorts_for_a_long =
		mean_cost_ns(sequence, PAIR_LONG) / mean_cost_ns(sequence, PAIR_SHORT);
	return double_sampling_prefers_long(sample_of(sequence), shorts_for_a_long) ? PAIR_LONG
										    : PAIR_SHORT;
}

static struct interval interval_of(const GArray *figures, double error)
{
	g_autofree double *logs = g_new(double, figures->len);
	for (guint i = 0; i < figures->len; i++)
		logs[i] = g_array_index(figures, struct pair_figures, i).whole;
	return location_interval(logs, figures->len, error);
}

static double half_width(struct interval logs)
{
	return (logs.high - logs.low) / 2;
}

static struct interval as_change(struct interval logs)
{
	return (struct interval){ expm1(logs.value), expm1(logs.low), expm1(logs.high) };
}

// One long pair cannot tell a late cost from a very unlucky process. So the short pairs may narrow
// the long ones' interval only while the two agree.
static struct interval estimate(struct sequence *sequence, double error)
{
	if (!sequence->goal.has_short_pairs)
		return interval_of(sequence->figures[PAIR_LONG], error);
	if (sequence_pairs(sequence, PAIR_LONG) >= FEWEST_PAIRS)
		error /= 2; // for each of the two that it may choose from
	struct interval alone = interval_of(sequence->figures[PAIR_LONG], error);
	struct interval start = interval_of(sequence->figures[PAIR_SHORT], error);
	struct interval joint = double_sampling_interval(sample_of(sequence), error);
	bool is_joint_narrower = !(half_width(alone) < half_width(joint));
	struct interval best = is_joint_narrower ? joint : alone;
	sequence->start = as_change(start);
	sequence->start_misleads =
		fabs(best.value - start.value) > hypot(half_width(best), half_width(start));
	return sequence->start_misleads ? alone : best;
}

// The first look knows how many more the budget has room for.
static double error_of_each_look(const struct sequence *sequence, double in_pairs_ns)
{
	double room = 1 + fmax(sequence->goal.budget_ns - sequence->spent_ns, 0) / in_pairs_ns;
	double later_looks = ceil(log(room) / log(TIME_BETWEEN_LOOKS));
	return LOCATION_ERROR / (1 + SHARE_OF_NEW_ERRORS * later_looks) /
	       (double)MAX(sequence->goal.cases, 1);
}

// Says whether there is no more to learn.
static bool conclude(struct sequence *sequence, struct interval logs)
{
	double threshold = sequence->goal.threshold;
	enum verdict verdict = sequence_verdict(as_change(logs), threshold);
	// All the looks hold at once, so a verdict once reached stands.
	if (verdict != VERDICT_INCONCLUSIVE || sequence->verdict == VERDICT_INCONCLUSIVE) {
		sequence->change = as_change(logs);
		sequence->verdict = verdict;
	}
	bool is_sized = half_width(logs) <=
			fmax(WANTED_HALF_WIDTH, WANTED_PART_OF_CHANGE * fabs(logs.value));
	if (isnan(threshold))
		return is_sized;
	return verdict == VERDICT_SAME || (sequence->verdict != VERDICT_INCONCLUSIVE &&
					   (is_sized || sequence->spent_ns > LONGEST_SIZING_NS));
}

static bool is_out_of_time(const struct sequence *sequence)
{
	size_t pairs = sequence_pairs(sequence, PAIR_SHORT) + sequence_pairs(sequence, PAIR_LONG);
	return pairs >= sequence->goal.fewest_pairs &&
	       sequence->spent_ns + mean_cost_ns(sequence, sequence_next(sequence)) >
		       sequence->goal.budget_ns;
}

void sequence_add(struct sequence *sequence, enum pair_kind kind, struct pair_figures figures,
		  double cost_ns)
{
	g_array_append_val(sequence->figures[kind], figures);
	sequence->cost_ns[kind] += cost_ns;
	sequence->spent_ns += cost_ns;
	if (sequence_pairs(sequence, main_kind(sequence)) < FEWEST_PAIRS)
		return;
	bool is_last = is_out_of_time(sequence);
	double in_pairs_ns = sequence->cost_ns[PAIR_SHORT] + sequence->cost_ns[PAIR_LONG];
	if (!is_last && !(has_pairs_for_a_look(sequence) && in_pairs_ns >= sequence->next_look_ns))
		return;

	if (!sequence->looks)
		sequence->error = error_of_each_look(sequence, in_pairs_ns);
	struct interval logs = estimate(sequence, sequence->error);
	// This is no look, since it can end nothing. The budget yields until there are enough.
	if (lacks_long_pairs(sequence))
		return;
	sequence->looks++;
	sequence->next_look_ns = in_pairs_ns * TIME_BETWEEN_LOOKS;
	sequence->is_over = conclude(sequence, logs) || is_last;
}

enum verdict sequence_verdict(struct interval change, double threshold)
{
	if (change.low > threshold)
		return VERDICT_SLOWER;
	if (change.high < -threshold)
		return VERDICT_FASTER;
	if (change.low >= -threshold && change.high <= threshold)
		return VERDICT_SAME;
	return VERDICT_INCONCLUSIVE;
}
