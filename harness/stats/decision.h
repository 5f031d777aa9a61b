// Takes one metric of one case through the gate's stages: which pairs it wants next, and its
// verdict. Both depend on nothing but the figures that it is given, in their order.
#pragma once

#include "stats/finding.h"

enum gate_stage {
	GATE_SCREEN,  // until its first look
	GATE_DECIDE,  // it is neither the same nor a suspect yet
	GATE_CONFIRM, // a suspect, which is measured afresh
	GATE_DONE,
};

struct decision_goal {
	double threshold;    // NAN to ask only how large the change is
	double least_change; // as in struct evidence
	double budget_ns;
	bool is_budget_given; // by the user; otherwise it also draws on the pool
	size_t fewest_pairs;  // before the budget may end its screening; 3 if that is more
	enum schedule schedule;
	bool has_short_pairs;
	// Until it is a suspect, its pairs may run after other cases, in their processes. Short
	// ones may be worth having for that reason alone.
	bool shares, has_short_shared_pairs;
	bool stops_sides; // in turns, which must then be checked against pairs that run alone
};

// What the decisions of one comparison share. Set `cases`, and zero the rest.
struct decision_pool {
	size_t cases, suspects;
	// Time for pairs beyond each stage's first: the largest budget, and a share for each case.
	double largest_budget_ns, shares_ns, spent_ns;
};

struct decision {
	struct decision_goal goal;
	struct decision_pool *pool;
	enum gate_stage stage;
	unsigned wanted[PAIR_KINDS]; // the pairs that it still needs for its next look
	double gap_share;	     // of the horizon, to stop its next long pair for; or 0

	struct finding found;
	struct interval standing; // the change that it would be left with, as of its last look
	// If the time ran out and the finding's `early` stands in: the upper bound over the whole
	// horizon. Or else NAN.
	double late_high;
	double own_change; // that made it a suspect, in the builds' own layout; or NAN
	// The same by the pairs that ran alone. It is kept, since layouts_align_own rescales those.
	double own_change_alone;
	bool is_confirmed; // the figures are from fresh pairs alone
	struct turn_check check;
	bool runs_alone;
	bool wants_own_pair, was_misled_by_sharing; // see sharing_check_of

	GArray *pairs;	  // of struct pair_figures
	guint first;	  // of those that count
	guint seen;	  // at its last chance
	unsigned looks;	  // at those
	unsigned chances; // of the looks, those that could have ended it
	double spent_ns;  // the caller may add time that bought no pair
};

void decision_begin(struct decision *decision, struct decision_goal goal,
		    struct decision_pool *pool);
void decision_cleanup(struct decision *decision); // Accepts a zeroed one.

// A pair may end after the decision has stopped wanting its like. Such a pair is not added.
bool decision_takes(const struct decision *decision, const struct pair_figures *figures);
void decision_add(struct decision *decision, const struct pair_figures *figures);
// Takes in that the sides cannot take turns, for a reason that no figure shows.
void decision_distrust_turns(struct decision *decision);
// From now on it wants only processes of its own, and forgets the pairs that had none.
void decision_stop_sharing(struct decision *decision);
// Gives it the verdict that its pairs support, since it will get no more.
void decision_end(struct decision *decision);

// The pairs that its figures are from, and the kind of those that cover the horizon.
struct pair_list decision_evidence(const struct decision *decision);
enum pair_kind decision_main_kind(const struct decision *decision);

// How soon it should get its next pair. Of two with one rank, the greater need goes first.
enum claim_rank {
	CLAIM_SCREEN,
	CLAIM_REGRESSION, // a new suspect, or what looks far slower: needs no pool
	CLAIM_POOL,
	CLAIM_NONE,
};

struct claim {
	enum claim_rank rank;
	double need;
};

struct claim decision_claim(const struct decision *decision);
// Whether such a pair may run in processes that have run other cases.
bool decision_may_share(const struct decision *decision, enum pair_kind kind);
// Whether no other lane may run beside such a pair.
bool decision_needs_machine(const struct decision *decision, enum pair_kind kind);
// The code layout for such a pair, of so many, while those of its other pairs are running. A
// suspect goes through them in turn, and any other case keeps its own, which is 0.
unsigned decision_next_layout(const struct decision *decision, enum pair_kind kind,
			      const unsigned running[PAIR_KINDS], unsigned layouts);
// Roughly what the pairs for its next look will take.
double decision_wanted_ns(const struct decision *decision);
double decision_pool_left_ns(const struct decision_pool *pool);
