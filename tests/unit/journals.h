// Journals of simulated pairs, and a gate that replays them as the scheduler would.
#pragma once

#include "noise.h"

#include "stats/decision.h"

#define HORIZON_NS 450e6
#define USUAL_GOAL                                                                                 \
	((struct decision_goal){ .threshold = 0.02,                                                \
				 .budget_ns = 44e9,                                                \
				 .schedule = SCHEDULE_AUTO,                                        \
				 .has_short_pairs = true,                                          \
				 .stops_sides = true })

// A case's true behaviour. Deviations are of one process.
struct habits {
	double change;
	double late_change;	      // more, in the second half of the horizon only
	double rare_change, rare;     // more, in that share of HEAD's processes
	bool is_rare_late;	      // that starts near the end of the first block
	double turn_bias, clock_bias; // what turns add to the change, and the part that gaps show
	double turn_cost;	      // what turns add to both sides, as a share of BASE's cost
	double sleeps_alone;
	// Of its time, that it waits behind other programs. That acts as turns do.
	double kept_waiting;
	double shared_bias, shared_cost; // what the cases before it add to the change, and to both
	// What the builds' own layout adds to the change, and the deviation of what others add.
	double own_layout, layout_luck;
	unsigned layouts, layout_seed;
	double luck, block_noise, drift;
	double slow_spells; // the share of the processes that run alone which meet one
	bool is_two_humped; // its luck is one of two levels
};

#define USUAL_NOISE .luck = 0.005, .block_noise = 0.005, .drift = 0.04

static inline double habits_truth(const struct habits *habits)
{
	return habits->change + habits->late_change / 2 + habits->rare * habits->rare_change;
}

static inline double luck_of(const struct habits *habits, struct noise *noise)
{
	double draw = noise_next(noise);
	if (habits->is_two_humped)
		draw = (g_rand_double(noise->random) < 0.3 ? 1.5 : -0.65) + 0.1 * draw;
	return exp(habits->luck * draw);
}

static inline double luck_of_layout(unsigned seed)
{
	static double lucks[1 << 14];
	if (!*lucks) {
		g_autoptr(GRand) random = g_rand_new_with_seed(2);
		for (size_t i = 0; i < G_N_ELEMENTS(lucks); i++)
			lucks[i] = noise_normal(random);
	}
	return lucks[seed % G_N_ELEMENTS(lucks)];
}

static inline struct pair_figures simulate_pair(const struct habits *habits, enum pair_kind kind,
						bool has_gaps, unsigned layout, bool is_shared,
						struct noise *noise)
{
	size_t count = kind == PAIR_SHORT ? 1 : BLOCKS_IN_HORIZON;
	double share = (double)count / BLOCKS_IN_HORIZON;
	struct pair_figures pair = { kind,
				     .layout = layout,
				     .is_shared = is_shared,
				     .kept_waiting = habits->kept_waiting,
				     .cpus_ns = HORIZON_NS,
				     .others_ns = habits->kept_waiting * HORIZON_NS,
				     .spent_ns = 10e6 + 2 * HORIZON_NS * share,
				     .had_gaps = has_gaps,
				     .clock_bias = has_gaps ? habits->clock_bias : 0 };
	struct block_costs blocks[BLOCKS_IN_HORIZON];
	double speed = 0;
	double waits = habits->kept_waiting / (1 - habits->kept_waiting);
	double change = habits->change + (is_shared ? habits->shared_bias : 0) +
			habits->turn_bias * (kind == PAIR_ALONE ? waits : 1 + 2 * waits);
	change += layout ? habits->layout_luck * luck_of_layout(layout + habits->layout_seed)
			 : habits->own_layout;
	double rare = g_rand_double(noise->random) < habits->rare ? habits->rare_change : 0;
	for (enum side side = BASE; side < SIDES; side++) {
		// Sides that take turns meet the same machine.
		if (side == BASE || kind == PAIR_ALONE)
			speed = exp(habits->drift * noise_normal(noise->random));
		if (kind == PAIR_ALONE && habits->slow_spells &&
		    g_rand_double(noise->random) < habits->slow_spells)
			speed *= 1.6;
		double level = 1000 * speed * luck_of(habits, noise) *
			       (1 + is_shared * habits->shared_cost);
		for (size_t i = 0; i < count; i++) {
			double late = i >= BLOCKS_IN_HORIZON / 2 ? habits->late_change : 0;
			// A level that wanders moves both sides of a block alike.
			double of_block = noise->kind == NOISE_DRIFTING
						  ? noise_normal(noise->random)
						  : noise_next(noise);
			bool is_onset = habits->is_rare_late && !i;
			double usual = side == HEAD ? 1 + change + late + (is_onset ? 0 : rare) : 1;
			usual += kind == PAIR_ALONE ? 0 : habits->turn_cost;
			blocks[i].median[side] =
				level * usual *
				exp(habits->block_noise / 2 * noise_normal(noise->random));
			blocks[i].mean[side] = level *
					       (usual + (side == HEAD && is_onset ? rare / 4 : 0)) *
					       exp(habits->block_noise * of_block);
			pair.cost[side] += blocks[i].mean[side] / (double)count;
		}
		pair.idle_cost[side] = pair.cost[side];
	}
	pair.sleeps[HEAD] = kind == PAIR_ALONE ? habits->sleeps_alone : 0;
	pair_figures_set_blocks(&pair, blocks, count);
	return pair;
}

static inline void give_a_pair(struct decision *decision, const struct habits *habits,
			       struct noise *noise)
{
	enum pair_kind kind = 0;
	while (!decision->wanted[kind])
		kind++;
	g_assert(kind < PAIR_KINDS);
	unsigned layout =
		decision_next_layout(decision, kind, (unsigned[PAIR_KINDS]){ 0 }, habits->layouts);
	struct pair_figures pair =
		simulate_pair(habits, kind, kind == PAIR_LONG && decision->gap_share, layout,
			      decision_may_share(decision, kind), noise);
	decision_add(decision, &pair);
}

// Takes every case to its verdict, and gives the time that all took. The caller cleans them up.
static inline double replay_suite(const struct habits *habits, struct decision *decisions,
				  size_t count, struct decision_goal goal, struct noise *noise)
{
	static struct decision_pool pool;
	pool = (struct decision_pool){ .cases = count };
	for (size_t i = 0; i < count; i++) {
		decision_begin(&decisions[i], goal, &pool);
		while (decisions[i].stage == GATE_SCREEN)
			give_a_pair(&decisions[i], &habits[i], noise);
	}
	for (;;) {
		struct claim best = { CLAIM_NONE, 0 };
		size_t chosen = 0;
		for (size_t i = 0; i < count; i++) {
			struct claim claim = decision_claim(&decisions[i]);
			if (claim.rank < best.rank ||
			    (claim.rank == best.rank && claim.need > best.need)) {
				best = claim;
				chosen = i;
			}
		}
		if (best.rank == CLAIM_NONE)
			break;
		give_a_pair(&decisions[chosen], &habits[chosen], noise);
	}
	double spent_ns = 0;
	for (size_t i = 0; i < count; i++) {
		decision_end(&decisions[i]);
		spent_ns += decisions[i].spent_ns;
	}
	return spent_ns;
}
