#include "stats/culprits.h"

#include "stats/attribution.h"
#include "stats/distribution.h"

#define FALSE_CULPRIT_CHANCE 0.01 // over all the functions of a case
#define MATERIAL_SHARE 0.05	  // of the change
#define FEWEST_SAMPLES 6	  // with fewer no gain is sure, so none is tested
#define CALLER_SCORE 2.5	  // standard errors, in telling a helper's callers apart

// What one name has of each side's weight.
struct cost {
	const char *name;
	double shares[SIDES];
};

struct criteria {
	const double *samples;
	double ns_per_op[SIDES];
	double direction; // 1 for slower, -1 for faster
	// HEAD's time over BASE's: the less extreme of the sampled and the measured. The sampled
	// processes' luck would otherwise read as a gain in every function.
	double ratio;
	double least_score, least_ns;
};

static double gain_ns(const struct criteria *criteria, const struct cost *cost)
{
	return cost->shares[HEAD] * criteria->ns_per_op[HEAD] -
	       cost->shares[BASE] * criteria->ns_per_op[BASE];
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
	       criteria->direction * gain_ns(criteria, cost) > criteria->least_ns;
}

static int by_gain(const void *left, const void *right, void *data)
{
	const struct cost *a = left, *b = right;
	const struct criteria *criteria = data;
	double lead = criteria->direction * (gain_ns(criteria, a) - gain_ns(criteria, b));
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
		fabs(gain_ns(criteria, &others)) < fabs(gain_ns(criteria, first)) / 4);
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

static struct criteria criteria_of(const struct case_change *change,
				   const struct attribution *attribution)
{
	const double *ns = change->sampled_ns_per_op;
	double sampled = ns[HEAD] / ns[BASE];
	double measured = isfinite(change->change.value) ? 1 + change->change.value : sampled;
	bool slower = change->change.value > 0;
	return (struct criteria){
		.samples = attribution->samples,
		.ns_per_op = { ns[BASE], ns[HEAD] },
		.direction = slower ? 1 : -1,
		.ratio = slower ? fmin(sampled, measured) : fmax(sampled, measured),
		.least_ns = MATERIAL_SHARE * fabs(measured - 1) * ns[BASE],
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

static bool was_sampled(const struct case_change *change, enum side side)
{
	return change->profiles[side] && change->profiles[side]->weight &&
	       change->sampled_ns_per_op[side] > 0;
}

void culprits_rank(struct case_change *change)
{
	g_array_set_size(change->culprits, 0);
	if (!was_sampled(change, BASE) || !was_sampled(change, HEAD) ||
	    !(fabs(change->change.value) > 0))
		return;

	SCOPED(attribution) struct attribution *attribution = attribution_new(change->profiles);
	struct criteria criteria = criteria_of(change, attribution);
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
		struct culprit culprit = { cost->name, gain_ns(&criteria, cost) };
		if (is_culprit(&criteria, cost))
			g_array_append_val(change->culprits, culprit);
	}
}
