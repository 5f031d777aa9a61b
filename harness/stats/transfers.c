#include "stats/transfers.h"

#include "base/index.h"
#include "base/text.h"

enum heap_role {
	ALLOCATES = 1,
	COLLECTS = 2,
	IS_MANAGED = 4,
};

// For each node, the roles of all its frames.
static uint8_t *roles_of(const struct profile *profile, const struct code_facts *facts)
{
	g_autofree uint8_t *own = g_new0(uint8_t, profile->functions->len);
	for (guint i = 0; i < profile->functions->len; i++) {
		const struct function *function = profile_function(profile, i);
		own[i] = (facts->allocates(function) ? ALLOCATES : 0) |
			 (facts->collects(function) ? COLLECTS : 0) |
			 (function->origin != ORIGIN_NATIVE ? IS_MANAGED : 0);
	}
	uint8_t *roles = g_new0(uint8_t, profile->nodes->len);
	for (uint32_t node = 1; node < profile->nodes->len; node++)
		roles[node] = roles[profile_node(profile, node)->parent] |
			      own[profile_node_frame(profile, node)->function];
	return roles;
}

// Adds copies of a function's allocating stacks that together cost this much more.
static void add_collecting(GArray *stacks, const GArray *allocating, const struct cost *cost,
			   enum side side, double share)
{
	FOR_EACH_STACK(at, allocating) {
		if (at->name != cost->name || at->side != side)
			continue;
		struct attributed_stack copy = *at;
		copy.share *= share / cost->shares[side];
		copy.leaf = text_intern(FRAME_COLLECTOR);
		g_array_append_val(stacks, copy);
	}
}

void transfers_charge_collector(struct attribution *attribution, const struct criteria *criteria,
				const struct code_facts *facts)
{
	if (!facts->allocates || !facts->collects)
		return;
	g_autofree uint8_t *base = roles_of(attribution->profiles[BASE], facts);
	g_autofree uint8_t *head = roles_of(attribution->profiles[HEAD], facts);
	g_autoptr(GArray) allocating = g_array_new(FALSE, FALSE, sizeof(struct attributed_stack));
	g_autoptr(GArray) rest = g_array_new(FALSE, FALSE, sizeof(struct attributed_stack));
	double collected = 0, allocated = 0;
	FOR_EACH_STACK(at, attribution->stacks) {
		// A collection on the program's own thread is already below what set it off.
		uint8_t role = (at->side == BASE ? base : head)[at->end];
		if (role == COLLECTS) {
			collected += gain_of_stack(criteria, at);
			continue;
		}
		g_array_append_vals(rest, at, 1);
		if (role & (ALLOCATES | COLLECTS))
			g_array_append_vals(allocating, at, 1);
	}
	g_autoptr(GArray) costs = gains_by_name(criteria, allocating);
	for (guint i = costs->len; i--;) {
		const struct cost *cost = &g_array_index(costs, struct cost, i);
		if (gain_score(criteria, cost) > CLEAR_SCORE)
			allocated += fabs(gain_of(criteria, cost));
		else
			g_array_remove_index_fast(costs, i);
	}
	if (collected <= 0 || allocated <= 0)
		return;
	enum side side = criteria->direction > 0 ? HEAD : BASE;
	for (guint i = 0; i < costs->len; i++) {
		const struct cost *cost = &g_array_index(costs, struct cost, i);
		double part = fabs(gain_of(criteria, cost)) / allocated;
		add_collecting(rest, allocating, cost, side,
			       part * collected / criteria->per_op[side]);
	}
	g_array_unref(attribution->stacks);
	attribution->stacks = g_steal_pointer(&rest);
}

// What one name costs in one piece of code.
struct cell {
	struct cost cost;
	uint32_t code;
};

// The code is the stack's innermost function that both sides have. So work that was moved into a
// new function, or out of one that is gone, is the same code on both.
static GArray *cells_of(const struct attribution *attribution)
{
	g_autoptr(GHashTable) sides = g_hash_table_new(NULL, NULL);
	for (enum side side = BASE; side < SIDES; side++) {
		for (guint i = 0; i < attribution->profiles[side]->functions->len; i++) {
			void *name = (void *)attribution->names[side][i];
			guint known = GPOINTER_TO_UINT(g_hash_table_lookup(sides, name));
			g_hash_table_insert(sides, name, GUINT_TO_POINTER(known | 1U << side));
		}
	}
	GArray *cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
	SCOPED(index) struct index *codes = index_new();
	SCOPED(index) struct index *places = index_new();
	FOR_EACH_STACK(at, attribution->stacks) {
		struct attributed_stack climber = {
			at->side, at->end, .name = attribution_name(attribution, at->side, at->end)
		};
		while (climber.name && climber.name != at->leaf)
			attribution_climb(attribution, &climber);
		while (climber.name && GPOINTER_TO_UINT(g_hash_table_lookup(sides, climber.name)) !=
					       (1U << BASE | 1U << HEAD))
			attribution_climb(attribution, &climber);
		uint32_t code, place;
		index_add(codes, (struct index_key){ (uintptr_t)climber.name, 0, 0 }, &code);
		if (index_add(places, (struct index_key){ (uintptr_t)at->name, code, 0 }, &place))
			g_array_append_vals(cells, &(struct cell){ { .name = at->name }, code }, 1);
		g_array_index(cells, struct cell, place).cost.shares[at->side] += at->share;
	}
	return cells;
}

// Cancelling noise against a real gain would shrink it.
static void drop_still_cells(const struct attribution *attribution, const struct criteria *criteria,
			     GArray *cells)
{
	g_autoptr(GArray) costs = gains_by_name(criteria, attribution->stacks);
	g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < costs->len; i++) {
		const struct cost *cost = &g_array_index(costs, struct cost, i);
		if (fabs(gain_score(criteria, cost)) > CLEAR_SCORE)
			g_hash_table_add(moved, (void *)cost->name);
	}
	for (guint i = cells->len; i--;) {
		const struct cost *cost = &g_array_index(cells, struct cell, i).cost;
		if (!g_hash_table_contains(moved, cost->name) &&
		    fabs(gain_score(criteria, cost)) <= CLEAR_SCORE)
			g_array_remove_index_fast(cells, i);
	}
}

void transfers_cancel_moves(struct attribution *attribution, const struct criteria *criteria)
{
	g_autoptr(GArray) cells = cells_of(attribution);
	// For each code, by how much the names that cost more on a side do so.
	g_autofree double *excess = g_new0(double, (size_t)SIDES * cells->len);
	drop_still_cells(attribution, criteria, cells);
	for (guint i = 0; i < cells->len; i++) {
		const struct cell *cell = &g_array_index(cells, struct cell, i);
		double gain = gain_of(criteria, &cell->cost);
		excess[SIDES * cell->code + (gain > 0 ? HEAD : BASE)] += fabs(gain);
	}
	for (guint i = 0; i < cells->len; i++) {
		const struct cell *cell = &g_array_index(cells, struct cell, i);
		const double *both = &excess[(size_t)SIDES * cell->code];
		double gain = gain_of(criteria, &cell->cost), moved = fmin(both[BASE], both[HEAD]);
		if (moved <= 0)
			continue;
		enum side lacks = gain > 0 ? BASE : HEAD;
		double cost = fabs(gain) * moved / both[side_other(lacks)];
		struct attributed_stack correction = { lacks, PROFILE_ROOT, cell->cost.name,
						       .share = cost / criteria->per_op[lacks] };
		g_array_append_val(attribution->stacks, correction);
	}
}
