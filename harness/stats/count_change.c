#include "stats/count_change.h"

#include "stats/estimate.h"
#include "stats/finding.h"

#define SMALLEST_OBJECT_BYTES 8

struct range {
	double least, most;
};

static struct range range_of(const struct repeats *repeats)
{
	struct range range = { NAN, NAN };
	for (size_t i = 0; i < repeats->count; i++)
		range = (struct range){ fmin(range.least, repeats->figures[i]),
					fmax(range.most, repeats->figures[i]) };
	return range;
}

static bool varies(const struct repeats *repeats)
{
	struct range range = range_of(repeats);
	return range.least < range.most;
}

bool count_wants_more(const struct repeats *repeats)
{
	return repeats->count < (varies(repeats) ? MOST_REPEATS : 2);
}

// A saved figure stands for every run, so an interval is where one more count would fall.
static struct repeats counts_of(enum metric metric, const struct case_change *change,
				enum side side)
{
	struct repeats counts = change->sides[side]->repeats[metric];
	size_t others = change->sides[side_other(side)]->repeats[metric].count;
	size_t copies = counts.count ? 0 : MAX(others, 1);
	for (size_t i = 0; i < copies; i++)
		repeats_add(&counts, metric_of(metric, change->sides[side]));
	return counts;
}

static double change_between(double base, double head)
{
	return head == base ? 0 : (head - base) / base;
}

// A count of 0 has no logarithm, so the interval is from the extremes.
static struct interval change_of_ranges(const struct repeats *base, const struct repeats *head)
{
	struct range before = range_of(base), after = range_of(head);
	return (struct interval){
		change_between(before.least + before.most, after.least + after.most),
		change_between(before.most, after.least),
		change_between(before.least, after.most),
	};
}

void count_change_judge(enum metric metric, size_t cases, struct case_change *change)
{
	struct repeats base = counts_of(metric, change, BASE),
		       head = counts_of(metric, change, HEAD);
	bool is_exact = !varies(&base) && !varies(&head);
	bool has_zeros = range_of(&base).least == 0 || range_of(&head).least == 0;
	change->change = is_exact || has_zeros
				 ? change_of_ranges(&base, &head)
				 : estimate_unpaired_change(base.figures, base.count, head.figures,
							    head.count, cases);
	change->verdict = finding_verdict(change->change, case_change_threshold(change, metric));

	if (change->verdict == VERDICT_SAME && fabs(change->change.value) > change->threshold)
		case_change_explain(change,
				    "A change of under 1 MiB in peak memory counts as none.");
	if (head.count == 1 && change->change.value)
		case_change_explain(change,
				    "Each side was counted once, so a count that varies from "
				    "run to run would read as a change.");
	bool are_both_counted = change->sides[BASE]->repeats[metric].count &&
				change->sides[HEAD]->repeats[metric].count;
	// Peak memory always varies a little.
	if (!is_exact && (metric != METRIC_MEMORY || change->verdict == VERDICT_INCONCLUSIVE))
		case_change_explain(
			change, "The count varies from run to run; the interval spans %zu runs%s.",
			head.count, are_both_counted ? " a side" : "");
}

// Whether all of one side's counts lie well clear of all of the other's.
static bool is_plain(enum metric metric, const struct case_change *change)
{
	struct repeats counts[SIDES] = { counts_of(metric, change, BASE),
					 counts_of(metric, change, HEAD) };
	struct range base = range_of(&counts[BASE]), head = range_of(&counts[HEAD]);
	double gap = fmax(head.least - base.most, base.least - head.most);
	// One process a side does not show how far a managed heap's peak varies.
	bool is_unsure = metric == METRIC_MEMORY && counts[HEAD].count < 2;
	double least = change->threshold * (is_unsure ? SUSPECT_THRESHOLDS : 1);
	// A runtime's own allocations add a fraction that varies, which a few counts do not show.
	if (change->sides[HEAD]->runtime != RUNTIME_NATIVE && counts[HEAD].count < MOST_REPEATS &&
	    gap < (metric == METRIC_BYTES ? SMALLEST_OBJECT_BYTES : 1) / 2.0)
		return false;
	return gap > (base.most - base.least) + (head.most - head.least) &&
	       gap > fmax(least * base.most, metric_least_change(metric));
}

void count_change_note_others(unsigned compared, struct case_change *change)
{
	for (enum metric metric = METRIC_ALLOCATIONS; metric < METRIC_COUNT; metric++)
		if (!(compared & METRIC_BIT(metric)) && is_plain(metric, change))
			case_change_explain(
				change, "%s went from %s to %s; --metric %s gates on that.",
				metric_titles[metric],
				metric_text(metric, metric_of(metric, change->sides[BASE])).text,
				metric_text(metric, metric_of(metric, change->sides[HEAD])).text,
				metric_names[metric]);
}
