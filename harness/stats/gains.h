// What each name gained from BASE to HEAD, and whether sampling noise could explain that.
#pragma once

#include "stats/attribution.h"

#define CLEAR_SCORE 2.5 // standard errors, for a step on the way to a culprit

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

// Of struct cost, most in the direction of the change first. `stacks` are struct attributed_stack.
GArray *gains_by_name(const struct criteria *criteria, const GArray *stacks);

double gain_of(const struct criteria *criteria, const struct cost *cost);
// What one stack adds to a gain in the direction of the change.
double gain_of_stack(const struct criteria *criteria, const struct attributed_stack *stack);
// In standard errors, and in the direction of the change.
double gain_score(const struct criteria *criteria, const struct cost *cost);
// Whether it is both sure and large enough for a culprit.
bool gain_counts(const struct criteria *criteria, const struct cost *cost);

// Whether the first of a helper's callers gained while the others stood still. Had the helper
// itself changed, each caller would have kept its part of it.
bool gains_first_is_alone(const struct criteria *criteria, const GArray *callers);
