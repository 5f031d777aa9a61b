#include "stats/culprits.h"

#include "stats/attribution.h"
#include "stats/distribution.h"

#define FALSE_CULPRIT_CHANCE 0.01 // over all the functions of a case
#define MATERIAL_SHARE 0.05	  // of the change
// A runtime samples its heap with a bias of a few points, towards some sizes.
#define MATERIAL_SHARE_OF_HEAP 0.2
#define FEWEST_SAMPLES 6 // with fewer no gain is sure, so none is tested
#define CALLER_SCORE 2.5 // standard errors, in telling a helper's callers apart

// What one name has of each side's weight.
struct cost {
	const char *name;
	double shares[SIDES];
};

struct criteria {
	const double *samples;
	double per_op[SIDES]; // what each side's samples stand for
	double direction;     // 1 for slower, -1 for faster
	// HEAD's time over BASE's: the less extreme of the sampled and the measured. The sampled
	// processes' luck would otherwise read as a gain in every function.
	double ratio;
	double least_score, least_gain;
};

static double gain_of(const struct criteria *criteria, const struct cost *cost)
{
	return cost->shares[HEAD] * criteria->per_op[HEAD] -
	       cost->shares[BASE] * criteria->per_op[BASE];
}

// By how many standard errors shares[HEAD] * ratio exceeds shares[BASE], if both are binomial.
// The error is taken at the two's pooled value, which keeps a few samples from seeming sure.
static double score_of(const double shares[SIDES], const double samples[SIDES], double ratio)
{
	double pooled = (shares[BASE] * samples[BASE] + shares[HEAD] * samples[HEAD]) /
			(samples[BASE] + samples[HEAD] / ratio);
	double variance = pooled * (fmax(1 - pooled, 0) / samples[BASE] +
				    fmax(ratio - pooled, 0) / samples[HEAD]);
	return variance > 0 ? (shares[HEAD] * ratio - shares[BASE]) / sqrt(variance) : 0;
}

static double gain_score(const struct criteria *criteria, const struct cost *cost)
{
	return criteria->direction * score_of(cost->shares, criteria->samples, criteria->ratio);
}

static bool is_culprit(const struct criteria *criteria, const struct cost *cost)
{
	return gain_score(criteria, cost) > criteria->least_score &&
	       criteria->direction * gain_of(criteria, cost) > criteria->least_gain;
}

static int by_gain(const void *left, const void *right, void *data)
{
	const struct cost *a = left, *b = right;
	const struct criteria *criteria = data;
	double lead = criteria->direction * (gain_of(criteria, a) - gain_of(criteria, b));
	return lead != 0 ? (lead < 0) - (lead > 0) : g_strcmp0(a->name, b->name);
}

// Of struct cost, most in the direction of the change first.
static GArray *costs_of(const struct criteria *criteria, const struct attributed_stack *attribution,
			size_t count)
{
	GArray *costs = g_array_new(FALSE, FALSE, sizeof(struct cost));
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); // counted from 1
	for (size_t i = 0; i < count; i++) {
		guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, attribution[i].name));
		if (!place) {
			g_array_append_vals(costs, &(struct cost){ .name = attribution[i].name },
					    1);
			place = costs->len;
			g_hash_table_insert(places, (void *)attribution[i].name,
					    GUINT_TO_POINTER(place));
		}
		g_array_index(costs, struct cost, place - 1).shares[attribution[i].side] +=
			attribution[i].share;
	}
	g_array_sort_with_data(costs, by_gain, (void *)criteria);
	return costs;
}

// Whether the first of a helper's callers gained while the others stood still. Had the helper
// itself changed, each caller would have kept its part of it.
static bool first_gained_alone(const struct criteria *criteria, const GArray *callers)
{
	const struct cost *first = &g_array_index(callers, struct cost, 0);
	struct cost others = { 0 };
	double parts[SIDES], samples[SIDES];
	for (int side = 0; side < SIDES; side++) {
		for (guint i = 1; i < callers->len; i++)
			others.shares[side] += g_array_index(callers, struct cost, i).shares[side];
		double whole = first->shares[side] + others.shares[side];
		if (whole <= 0)
			return false;
		parts[side] = first->shares[side] / whole;
		samples[side] = whole * criteria->samples[side];
	}
	return first->name && is_culprit(criteria, first) &&
	       criteria->direction * score_of(parts, samples, 1) > CALLER_SCORE &&
	       (fabs(gain_score(criteria, &others)) < CALLER_SCORE ||
		fabs(gain_of(criteria, &others)) < fabs(gain_of(criteria, first)) / 4);
}

// Moves each named share to its caller. False if, on both sides, most were real calls.
static bool climb_inlined(const struct attribution *attribution, struct attributed_stack *climbers,
			  size_t count)
{
	double lead[SIDES] = { 0 };
	for (struct attributed_stack *at = climbers; at < climbers + count; at++) {
		const struct profile *profile = attribution->profiles[at->side];
		lead[at->side] +=
			profile_node_frame(profile, at->node)->inlined ? at->share : -at->share;
		at->node = profile_node(profile, at->node)->parent;
		at->name = attribution_name(attribution, at->side, at->node);
	}
	return lead[BASE] > 0 || lead[HEAD] > 0;
}

// Passes an inlined helper's gain up to the one caller in which it gained, if there is one.
static void pass_to_caller(const struct criteria *criteria, struct attribution *attribution,
			   const char *name)
{
	g_autofree struct attributed_stack *climbers =
		g_memdup2(attribution->all, attribution->count * sizeof *climbers);
	g_autofree size_t *origins = g_new(size_t, attribution->count);
	size_t count = attribution->count;
	for (size_t i = 0; i < count; i++)
		origins[i] = i;

	for (bool is_culprit = false; name;) {
		size_t kept = 0;
		for (size_t i = 0; i < count; i++) {
			if (climbers[i].name != name)
				continue;
			if (is_culprit)
				attribution->all[origins[i]].name = name;
			climbers[kept] = climbers[i];
			origins[kept++] = origins[i];
		}
		count = kept;
		if (!climb_inlined(attribution, climbers, count))
			return;
		g_autoptr(GArray) callers = costs_of(criteria, climbers, count);
		// A sole caller tells nothing, but may itself be a helper with several.
		is_culprit = callers->len > 1;
		if (is_culprit && !first_gained_alone(criteria, callers))
			return;
		name = g_array_index(callers, struct cost, 0).name;
	}
}

static struct criteria criteria_of(const struct case_change *change, enum metric metric,
				   const struct attribution *attribution)
{
	double base = case_change_sampled_per_op(change, metric, BASE);
	double head = case_change_sampled_per_op(change, metric, HEAD);
	// Where BASE has nothing, any ratio will do.
	double sampled = base > 0 ? head / base : 1;
	double measured = isfinite(change->change.value) ? 1 + change->change.value : sampled;
	bool slower = change->change.value > 0;
	double material = metric != METRIC_TIME && change->sides[HEAD]->runtime != RUNTIME_NATIVE
				  ? MATERIAL_SHARE_OF_HEAP
				  : MATERIAL_SHARE;
	double ratio = slower ? fmin(sampled, measured) : fmax(sampled, measured);
	return (struct criteria){
		.samples = attribution->samples,
		.per_op = { base, head },
		.direction = slower ? 1 : -1,
		.ratio = ratio > 0 ? ratio : 1,
		.least_gain = material * (base > 0 ? fabs(measured - 1) * base : head),
	};
}

// Bonferroni's correction, over the functions that could reach it (Tarone, Biometrics 46, 1990).
static double least_score(const struct criteria *criteria, const GArray *costs)
{
	int tested = 0;
	for (guint i = 0; i < costs->len; i++) {
		const double *shares = g_array_index(costs, struct cost, i).shares;
		tested += shares[BASE] * criteria->samples[BASE] +
				  shares[HEAD] * criteria->samples[HEAD] >=
			  FEWEST_SAMPLES;
	}
	return distribution_normal(FALSE_CULPRIT_CHANCE / MAX(tested, 1));
}

// A side that allocates nothing has nothing to sample.
static bool was_sampled(const struct case_change *change, enum metric metric, enum side side)
{
	double whole = case_change_sampled_per_op(change, metric, side);
	return change->profiles[side] && ((change->profiles[side]->weight && whole > 0) ||
					  (metric != METRIC_TIME && whole == 0));
}

// Adds the culprit's lines, and gives the wait that has most of its gain, if one has.
static const char *look_inside(const struct criteria *criteria,
			       const struct attribution *attribution, const struct cost *culprit,
			       GArray *line_costs)
{
	double waited = 0, most = 0;
	const char *wait = NULL;
	for (const struct attributed_stack *at = attribution->all;
	     at < attribution->all + attribution->count; at++) {
		if (at->name != culprit->name)
			continue;
		const struct profile *profile = attribution->profiles[at->side];
		// A helper's gain may have been passed up to this caller.
		uint32_t node = at->node;
		while (node && attribution_name(attribution, at->side, node) != at->name)
			node = profile_node(profile, node)->parent;
		const struct frame *frame = profile_node_frame(profile, node ?: at->node);
		struct line_cost cost = { at->name, at->side, frame->file, frame->line,
					  at->share * criteria->per_op[at->side] };
		g_array_append_val(line_costs, cost);
		double gain =
			at->wait ? criteria->direction * (at->side == HEAD ? cost.cost : -cost.cost)
				 : 0;
		waited += gain;
		wait = gain > most ? at->wait : wait;
		most = fmax(most, gain);
	}
	return waited > fabs(gain_of(criteria, culprit)) / 2 ? wait : NULL;
}

void culprits_rank(struct case_change *change, enum metric metric, GArray *line_costs)
{
	if (!was_sampled(change, metric, BASE) || !was_sampled(change, metric, HEAD) ||
	    !(fabs(change->change.value) > 0))
		return;

	SCOPED(attribution) struct attribution *attribution = attribution_new(change->profiles);
	struct criteria criteria = criteria_of(change, metric, attribution);
	g_autoptr(GArray) innermost = costs_of(&criteria, attribution->all, attribution->count);
	criteria.least_score = least_score(&criteria, innermost);
	for (guint i = 0; i < innermost->len; i++) {
		const struct cost *cost = &g_array_index(innermost, struct cost, i);
		if (is_culprit(&criteria, cost))
			pass_to_caller(&criteria, attribution, cost->name);
	}

	g_autoptr(GArray) costs = costs_of(&criteria, attribution->all, attribution->count);
	for (guint i = 0; i < costs->len; i++) {
		const struct cost *cost = &g_array_index(costs, struct cost, i);
		if (!is_culprit(&criteria, cost))
			continue;
		struct culprit culprit = { cost->name, gain_of(&criteria, cost), metric,
					   .wait = look_inside(&criteria, attribution, cost,
							       line_costs) };
		g_array_append_val(change->culprits, culprit);
	}
}
