#include "stats/blame.h"

// A function above this much of both sides' weight would hold any gain, whatever its cause.
#define NEAR_ROOT_SHARE 0.9
#define LEAST_OF_OTHER_CALLERS 0.2 // of a function's cost in BASE

bool blame_is_changed(const struct blame *blame, const char *name)
{
	return g_hash_table_contains(blame->suspects, name);
}

static void apply_facts(struct blame *blame)
{
	const struct code_facts *facts = blame->facts;
	struct attribution *attribution = blame->attribution;
	for (enum side side = BASE; side < SIDES; side++) {
		const struct profile *profile = attribution->profiles[side];
		for (guint i = 0; i < profile->functions->len; i++) {
			const char *own = profile_function(profile, i)->name;
			const char **name = &attribution->names[side][i];
			if (side == BASE && facts->renamed && *name == own)
				*name = g_hash_table_lookup(facts->renamed, own) ?: own;
			if (facts->changed && g_hash_table_contains(facts->changed, own))
				g_hash_table_add(blame->suspects, (void *)*name);
		}
	}
	FOR_EACH_STACK(at, attribution->stacks)
		at->leaf = at->name = attribution_name(attribution, at->side, at->node);
}

// False, with the stack at the root, if it has no suspect from its frame up.
static bool climb_to_suspect(const struct blame *blame, struct attributed_stack *stack)
{
	while (stack->name && !blame_is_changed(blame, stack->name))
		attribution_climb(blame->attribution, stack);
	return stack->name;
}

static void lay_to_suspects(struct blame *blame)
{
	FOR_EACH_STACK(at, blame->attribution->stacks) {
		struct attributed_stack climber = *at;
		if (climb_to_suspect(blame, &climber))
			*at = climber;
	}
}

static bool is_reached(const struct blame *blame, const struct attributed_stack *stack)
{
	const struct profile *profile = blame->attribution->profiles[stack->side];
	const struct code_facts *facts = blame->facts;
	return !facts->reaches ||
	       facts->reaches(facts->context, stack->side,
			      profile_node_function(profile, stack->node),
			      profile_node_frame(profile, stack->node), stack->callee);
}

static bool is_near_root(const struct blame *blame, const GArray *all, const char *name)
{
	double shares[SIDES] = { 0 };
	FOR_EACH_STACK(at, all) {
		struct attributed_stack climber = *at;
		while (climber.name && climber.name != name)
			attribution_climb(blame->attribution, &climber);
		shares[at->side] += climber.name ? at->share : 0;
	}
	return fmin(shares[BASE], shares[HEAD]) > NEAR_ROOT_SHARE;
}

// Whether a suspect that gained was only edited as well, and the cause lies elsewhere.
static bool is_bystander(const struct blame *blame, const GArray *all, const struct cost *cost)
{
	const struct criteria *criteria = blame->criteria;
	g_autoptr(GArray) stacks = attribution_stacks_of(blame->attribution, cost->name);
	double reached = 0, asked_for = 0, half = fabs(gain_of(criteria, cost)) / 2;
	FOR_EACH_STACK(at, stacks) {
		// In a recursion, the edit may be at any depth.
		bool is_own = false;
		for (; climb_to_suspect(blame, at) && at->name == cost->name;
		     attribution_climb(blame->attribution, at))
			is_own = is_own || is_reached(blame, at);
		if (at->name && !is_reached(blame, at))
			at->name = NULL;
		reached += is_own ? gain_of_stack(criteria, at) : 0;
		asked_for += at->name ? gain_of_stack(criteria, at) : 0;
	}
	if (reached < half)
		return asked_for > half || is_near_root(blame, all, cost->name);
	g_autoptr(GArray) callers = gains_by_name(criteria, stacks);
	// A few stacks that were cut short would pass for other callers.
	double first = g_array_index(callers, struct cost, 0).shares[BASE];
	return first < (1 - LEAST_OF_OTHER_CALLERS) * cost->shares[BASE] &&
	       gains_first_is_alone(criteria, callers);
}

static void lay_to_changed(struct blame *blame)
{
	struct attribution *attribution = blame->attribution;
	g_autoptr(GArray) innermost = g_steal_pointer(&attribution->stacks);
	for (bool is_settled = false; !is_settled;) {
		g_clear_pointer(&attribution->stacks, g_array_unref);
		attribution->stacks = g_array_copy(innermost);
		lay_to_suspects(blame);
		g_autoptr(GArray) costs = gains_by_name(blame->criteria, attribution->stacks);
		is_settled = true;
		for (guint i = 0; i < costs->len && is_settled; i++) {
			const struct cost *cost = &g_array_index(costs, struct cost, i);
			if (blame_is_changed(blame, cost->name) &&
			    gain_counts(blame->criteria, cost) &&
			    is_bystander(blame, innermost, cost))
				is_settled = !g_hash_table_remove(blame->suspects, cost->name);
		}
	}
}

// Moves each share to its caller. False if, on both sides, most were real calls.
static bool climb_inlined(const struct attribution *attribution, GArray *climbers)
{
	double lead[SIDES] = { 0 };
	FOR_EACH_STACK(at, climbers) {
		const struct profile *profile = attribution->profiles[at->side];
		lead[at->side] +=
			profile_node_frame(profile, at->node)->inlined ? at->share : -at->share;
		attribution_climb(attribution, at);
	}
	return lead[BASE] > 0 || lead[HEAD] > 0;
}

// Passes an inlined helper's gain up to the one caller in which it gained, if there is one.
static void pass_to_caller(const struct criteria *criteria, struct attribution *attribution,
			   const char *name)
{
	g_autoptr(GArray) climbers = g_array_copy(attribution->stacks);
	struct attributed_stack *all = (struct attributed_stack *)climbers->data;
	g_autofree guint *origins = g_new0(guint, climbers->len);
	for (guint i = 0; i < climbers->len; i++)
		origins[i] = i;

	for (bool is_culprit = false; name;) {
		guint kept = 0;
		for (guint i = 0; i < climbers->len; i++) {
			if (all[i].name != name)
				continue;
			if (is_culprit)
				g_array_index(attribution->stacks, struct attributed_stack,
					      origins[i]) = all[i];
			all[kept] = all[i];
			origins[kept++] = origins[i];
		}
		if (!climb_inlined(attribution, g_array_set_size(climbers, kept)))
			return;
		g_autoptr(GArray) callers = gains_by_name(criteria, climbers);
		// A sole caller tells nothing, but may itself be a helper with several.
		is_culprit = callers->len > 1;
		if (is_culprit && !gains_first_is_alone(criteria, callers))
			return;
		name = g_array_index(callers, struct cost, 0).name;
	}
}

enum sighting {
	CALLED_IN_BASE = 1 << BASE,
	CALLED_IN_HEAD = 1 << HEAD,
	INLINED = 1 << SIDES,
};

// The names of a library's JIT-compiled functions, each with how it was seen.
static GHashTable *library_sightings(const struct attribution *attribution)
{
	GHashTable *sightings = g_hash_table_new(NULL, NULL);
	for (enum side side = BASE; side < SIDES; side++) {
		const struct profile *profile = attribution->profiles[side];
		for (uint32_t node = 1; node < profile->nodes->len; node++) {
			const struct function *function = profile_node_function(profile, node);
			if (function->origin != ORIGIN_GENERATED || !function->is_foreign)
				continue;
			void *name = (void *)attribution_name(attribution, side, node);
			guint seen = GPOINTER_TO_UINT(g_hash_table_lookup(sightings, name));
			seen |= profile_node_frame(profile, node)->inlined ? INLINED : 1U << side;
			g_hash_table_insert(sightings, name, GUINT_TO_POINTER(seen));
		}
	}
	return sightings;
}

// A library's function that is inlined counts for its caller. If the other process called it, the
// whole of it would seem to be a gain or a saving. So it counts for its caller there too.
static void lift_inlinable(struct blame *blame)
{
	g_autoptr(GHashTable) sightings = library_sightings(blame->attribution);
	FOR_EACH_STACK(at, blame->attribution->stacks) {
		struct attributed_stack climber = *at;
		for (;;) {
			guint seen = GPOINTER_TO_UINT(g_hash_table_lookup(sightings, climber.name));
			if (!seen || seen == (CALLED_IN_BASE | CALLED_IN_HEAD) ||
			    blame_is_changed(blame, climber.name))
				break;
			attribution_climb(blame->attribution, &climber);
		}
		if (climber.name)
			*at = climber;
	}
}

struct blame *blame_new(struct attribution *attribution, const struct criteria *criteria,
			const struct code_facts *facts)
{
	struct blame *blame = g_new(struct blame, 1);
	*blame = (struct blame){ attribution, criteria, facts, g_hash_table_new(NULL, NULL) };
	apply_facts(blame);
	lay_to_changed(blame);
	lift_inlinable(blame);
	g_autoptr(GArray) costs = gains_by_name(criteria, attribution->stacks);
	for (guint i = 0; i < costs->len; i++) {
		const struct cost *cost = &g_array_index(costs, struct cost, i);
		if (!blame_is_changed(blame, cost->name) && gain_counts(criteria, cost))
			pass_to_caller(criteria, attribution, cost->name);
	}
	return blame;
}

void blame_free(struct blame *blame)
{
	g_hash_table_unref(blame->suspects);
	g_free(blame);
}
