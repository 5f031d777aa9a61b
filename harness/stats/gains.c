#include "stats/gains.h"

double gain_of(const struct criteria *criteria, const struct cost *cost)
{
	return cost->shares[HEAD] * criteria->per_op[HEAD] -
	       cost->shares[BASE] * criteria->per_op[BASE];
}

double gain_of_stack(const struct criteria *criteria, const struct attributed_stack *stack)
{
	return criteria->direction * (stack->side == HEAD ? 1 : -1) * stack->share *
	       criteria->per_op[stack->side];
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

double gain_score(const struct criteria *criteria, const struct cost *cost)
{
	return criteria->direction * score_of(cost->shares, criteria->samples, criteria->ratio);
}

bool gain_counts(const struct criteria *criteria, const struct cost *cost)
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

GArray *gains_by_name(const struct criteria *criteria, const GArray *stacks)
{
	GArray *costs = g_array_new(FALSE, FALSE, sizeof(struct cost));
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); // counted from 1
	FOR_EACH_STACK(at, stacks) {
		guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, at->name));
		if (!place) {
			g_array_append_vals(costs, &(struct cost){ .name = at->name }, 1);
			place = costs->len;
			g_hash_table_insert(places, (void *)at->name, GUINT_TO_POINTER(place));
		}
		g_array_index(costs, struct cost, place - 1).shares[at->side] += at->share;
	}
	g_array_sort_with_data(costs, by_gain, (void *)criteria);
	return costs;
}

bool gains_first_is_alone(const struct criteria *criteria, const GArray *callers)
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
	return first->name && gain_counts(criteria, first) &&
	       criteria->direction * score_of(parts, samples, 1) > CLEAR_SCORE &&
	       (fabs(gain_score(criteria, &others)) < CLEAR_SCORE ||
		fabs(gain_of(criteria, &others)) < fabs(gain_of(criteria, first)) / 4);
}
