#include "stats/finding.h"

#include "stats/bias.h"

enum verdict finding_verdict(struct interval change, double threshold)
{
	if (change.low > threshold)
		return VERDICT_SLOWER;
	if (change.high < -threshold)
		return VERDICT_FASTER;
	if (change.low >= -threshold && change.high <= threshold)
		return VERDICT_SAME;
	return VERDICT_INCONCLUSIVE;
}

double finding_half_width(struct interval change)
{
	return change.low == change.high ? 0 : (log1p(change.high) - log1p(change.low)) / 2;
}

// Another interval, widened on each side by as much as the finding's was.
static struct interval widened_alike(const struct finding *found, double low, double high)
{
	return (struct interval){ found->change.value, low + found->change.low - found->plain.low,
				  high + found->change.high - found->plain.high };
}

static void allow_for_biases(const struct evidence *evidence, double error, struct finding *found)
{
	const struct turn_check *check = &evidence->check;
	struct interval *change = &found->change, alone = INTERVAL_UNKNOWN;
	*change = bias_allow_for_load(*change, evidence->pairs, evidence->kind, check);
	*change = bias_allow_for_pauses(*change, evidence->pairs, evidence->kind);
	// The user insists on turns, so the interval takes in all that the sides alone allow.
	bool is_forced = evidence->checked.count && check->fault;
	if (is_forced) {
		alone = paired_change_of(evidence->checked, PAIR_ALONE, error).change;
		*change = bias_widen(*change, exp(-check->clock_bias));
	}
	// Even if there were no noise at all, the biases would leave the threshold inside.
	struct interval biases = widened_alike(found, change->value, change->value);
	biases.low = fmin(biases.low, alone.high);
	biases.high = fmax(biases.high, alone.low);
	found->is_biased =
		finding_verdict(found->plain, found->threshold) != VERDICT_INCONCLUSIVE &&
		isfinite(change->value) &&
		finding_verdict(biases, found->threshold) == VERDICT_INCONCLUSIVE;
	if (!evidence->checked.count)
		return;
	*change = bias_widen(bias_allow_for_dilution(*change, check->dilution),
			     bias_beyond_load(check->bias, evidence->pairs, evidence->checked));
	change->low = fmin(change->low, fmin(alone.low, alone.value));
	change->high = fmax(change->high, fmax(alone.high, alone.value));
	// Only more pairs that run alone can narrow the doubt about turns.
	double noise = finding_half_width(found->plain);
	if (is_forced ? finding_half_width(*change) > 2 * noise : fabs(log(check->bias)) > noise)
		found->wants = PAIR_ALONE;
}

static void find_early(const struct evidence *evidence, double error, struct finding *found)
{
	struct interval shorts = paired_change_of(evidence->pairs, PAIR_SHORT, error).change;
	if (evidence->kind != PAIR_LONG || isnan(shorts.low))
		return;
	double whole = found->change.value, threshold = found->threshold;
	struct interval early =
		widened_alike(found, fmin(shorts.low, whole), fmax(shorts.high, whole));
	if (finding_verdict(early, threshold) == VERDICT_SAME && isnan(found->start_change) &&
	    finding_verdict(found->change, MOST_LATE_DOUBT * threshold) == VERDICT_SAME)
		found->early = early;
	// Short pairs are the cheapest way to have something to show when the time runs out.
	else if (found->wants != PAIR_ALONE && shorts.high - shorts.low > threshold &&
		 finding_verdict(early, threshold) != VERDICT_SAME &&
		 fmax(fabs(whole), fabs(early.low + early.high) / 2) < threshold)
		found->wants = PAIR_SHORT;
}

struct finding finding_of(struct evidence evidence, double error)
{
	struct paired_change paired = paired_change_of(evidence.pairs, evidence.kind, error);
	struct finding found = {
		.verdict = VERDICT_INCONCLUSIVE,
		.change = paired.change,
		.costs = { paired.costs[BASE], paired.costs[HEAD] },
		.start_change = paired.start_change,
		.threshold = evidence.threshold,
		.plain = paired.change,
		.early = INTERVAL_UNKNOWN,
		.wants = paired.wants,
		.layouts = paired.layouts,
	};
	if (evidence.least_change)
		found.threshold = fmax(found.threshold, evidence.least_change / found.costs[BASE]);
	if (isnan(found.plain.low))
		return found;
	// A change that every layout shows is worth more pairs, since they narrow each one's
	// figure.
	found.is_held_by_layouts = paired.is_held_by_layouts &&
				   paired.layouts.least < found.threshold &&
				   paired.layouts.most > -found.threshold;
	allow_for_biases(&evidence, error, &found);
	found.verdict = finding_verdict(found.change, found.threshold);
	find_early(&evidence, error, &found);
	return found;
}
