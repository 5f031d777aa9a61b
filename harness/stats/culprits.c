#include "stats/culprits.h"

#include "stats/distribution.h"
#include "stats/transfers.h"

#define FALSE_CULPRIT_CHANCE 0.01 // over all the functions of a case
#define MATERIAL_SHARE 0.05	  // of the change
// A runtime samples its heap with a bias of a few points, towards some sizes.
#define MATERIAL_SHARE_OF_HEAP 0.2
#define FEWEST_SAMPLES 6 // with fewer no gain is sure, so none is tested
#define NOTABLE_PART 0.1 // of a culprit's gain
// A changed function comes before an unchanged one that gained up to this many times as much.
#define CHANGED_LEAD 3
// What a function costs in two processes of one JIT-compiled program may differ by this much.
#define JIT_LUCK 0.5
#define EXPLAINING_SHARE 0.5 // of the change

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

// The stacks of a culprit, each under the name that it has in that member.
static GArray *parts_of(const struct criteria *criteria, const GArray *stacks, size_t member)
{
	g_autoptr(GArray) parts = g_array_copy((GArray *)stacks);
	FOR_EACH_STACK(at, parts)
		at->name = G_STRUCT_MEMBER(const char *, at, member);
	return gains_by_name(criteria, parts);
}

#define PARTS_OF(criteria, stacks, member)                                                         \
	parts_of(criteria, stacks, offsetof(struct attributed_stack, member))

// The wait or the type that gained most, if stacks that end in one have most of the gain.
static const char *chief_label(const struct criteria *criteria, const GArray *stacks, double gain)
{
	g_autoptr(GArray) labels = PARTS_OF(criteria, stacks, label);
	const char *chief = NULL;
	double labelled = 0;
	for (guint i = 0; i < labels->len; i++) {
		const struct cost *label = &g_array_index(labels, struct cost, i);
		chief = chief ?: label->name;
		labelled += label->name ? gain_of(criteria, label) : 0;
	}
	return labelled / gain > 0.5 ? chief : NULL;
}

// Gives the part of the culprit's gain that the functions which it added have.
static double add_through(const struct criteria *criteria, const struct blame *blame,
			  const GArray *parts, struct culprit *culprit)
{
	double listed = 0;
	size_t count = g_strv_length((char **)culprit->through);
	for (guint i = 0; i < parts->len && count < MOST_THROUGH; i++) {
		const struct cost *cost = &g_array_index(parts, struct cost, i);
		double part = gain_of(criteria, cost) / culprit->gain;
		if (part < NOTABLE_PART || !cost->name || cost->name == culprit->function ||
		    blame_is_changed(blame, cost->name) ||
		    g_strv_contains(culprit->through, cost->name))
			continue;
		culprit->through[count++] = cost->name;
		listed += part;
	}
	return listed;
}

static struct culprit describe(const struct criteria *criteria, const struct blame *blame,
			       const struct cost *cost, enum metric metric, GArray *line_costs)
{
	const struct attribution *attribution = blame->attribution;
	g_autoptr(GArray) stacks = attribution_stacks_of(attribution, cost->name);
	struct culprit culprit = { cost->name, gain_of(criteria, cost), .metric = metric };
	*(metric == METRIC_TIME ? &culprit.wait : &culprit.type) =
		chief_label(criteria, stacks, culprit.gain);
	g_autoptr(GArray) leaves = PARTS_OF(criteria, stacks, leaf);
	g_autoptr(GArray) callees = PARTS_OF(criteria, stacks, callee);
	// A gain that is spread over many small functions is better known by the call.
	if (add_through(criteria, blame, leaves, &culprit) < 0.5)
		add_through(criteria, blame, callees, &culprit);

	FOR_EACH_STACK(at, stacks) {
		if (at->node == PROFILE_ROOT)
			continue;
		const struct profile *profile = attribution->profiles[at->side];
		const struct frame *frame = profile_node_frame(profile, at->node);
		struct line_cost line = { at->name,
					  at->side,
					  frame->file,
					  frame->line,
					  at->share * criteria->per_op[at->side],
					  profile_node_function(profile, at->node)->name,
					  at->callee };
		g_array_append_val(line_costs, line);
	}
	return culprit;
}

static bool has_compiled_code(const struct profile *profile)
{
	for (guint i = 0; i < profile->functions->len; i++)
		if (profile_function(profile, i)->origin == ORIGIN_GENERATED)
			return true;
	return false;
}

static bool may_be_luck(const struct criteria *criteria, const struct blame *blame,
			const struct cost *cost)
{
	double least = fmin(cost->shares[BASE] * criteria->per_op[BASE],
			    cost->shares[HEAD] * criteria->per_op[HEAD]);
	return !blame_is_changed(blame, cost->name) &&
	       fabs(gain_of(criteria, cost)) < JIT_LUCK * least;
}

// Each side's samples are of one process, so no number of them evens out how a JIT compiler
// happened to treat a large function. Such a gain is believed only if no surer ones explain the
// change.
static void drop_lucky(const struct criteria *criteria, const struct blame *blame, GArray *costs)
{
	double sure = 0;
	for (guint i = 0; i < costs->len; i++) {
		const struct cost *cost = &g_array_index(costs, struct cost, i);
		if (gain_counts(criteria, cost) && !may_be_luck(criteria, blame, cost))
			sure += fabs(gain_of(criteria, cost));
	}
	if (sure < EXPLAINING_SHARE * fabs(criteria->ratio - 1) * criteria->per_op[BASE])
		return;
	for (guint i = costs->len; i--;)
		if (may_be_luck(criteria, blame, &g_array_index(costs, struct cost, i)))
			g_array_remove_index(costs, i);
}

static int changed_first(const void *left, const void *right, void *blame)
{
	const struct culprit *a = left, *b = right;
	double lead = fabs(a->gain) * (blame_is_changed(blame, a->function) ? CHANGED_LEAD : 1) -
		      fabs(b->gain) * (blame_is_changed(blame, b->function) ? CHANGED_LEAD : 1);
	return (lead < 0) - (lead > 0);
}

// Samples size a gain less exactly than the pairs size the change, and other code may have saved
// some of it.
static void fit_into_change(const struct case_change *change, enum metric metric,
			    const struct criteria *criteria, GArray *culprits)
{
	double base = metric_of(metric, change->sides[BASE]), sum = 0;
	double whole =
		isinf(change->change.value)
			? criteria->per_op[HEAD]
			: change->change.value * (isnan(base) ? criteria->per_op[BASE] : base);
	for (guint i = 0; i < culprits->len; i++)
		sum += g_array_index(culprits, struct culprit, i).gain;
	for (guint i = 0; i < culprits->len && whole && sum / whole > 1; i++)
		g_array_index(culprits, struct culprit, i).gain *= whole / sum;
}

void culprits_rank(struct case_change *change, enum metric metric, const struct code_facts *facts,
		   GArray *line_costs)
{
	if (!was_sampled(change, metric, BASE) || !was_sampled(change, metric, HEAD) ||
	    !(fabs(change->change.value) > 0))
		return;

	SCOPED(attribution) struct attribution *attribution = attribution_new(change->profiles);
	struct criteria criteria = criteria_of(change, metric, attribution);
	g_autoptr(GArray) innermost = gains_by_name(&criteria, attribution->stacks);
	criteria.least_score = least_score(&criteria, innermost);
	SCOPED(blame) struct blame *blame = blame_new(attribution, &criteria, facts);
	transfers_charge_collector(attribution, &criteria, facts);
	transfers_cancel_moves(attribution, &criteria);

	g_autoptr(GArray) costs = gains_by_name(&criteria, attribution->stacks);
	if (metric == METRIC_TIME && has_compiled_code(change->profiles[HEAD]))
		drop_lucky(&criteria, blame, costs);
	g_autoptr(GArray) culprits = g_array_new(FALSE, FALSE, sizeof(struct culprit));
	for (guint i = 0; i < costs->len; i++) {
		const struct cost *cost = &g_array_index(costs, struct cost, i);
		if (!gain_counts(&criteria, cost))
			continue;
		struct culprit culprit = describe(&criteria, blame, cost, metric, line_costs);
		g_array_append_val(culprits, culprit);
	}
	g_array_sort_with_data(culprits, changed_first, blame);
	fit_into_change(change, metric, &criteria, culprits);
	g_array_append_vals(change->culprits, culprits->data, culprits->len);
}
