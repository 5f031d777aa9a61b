// Decides which pair of fresh processes to time next, when to stop, and the verdict. It depends on
// nothing but the figures and costs that it is given. Its interval holds with 95% confidence
// jointly over every look and over all the cases of a matrix.
#pragma once

#include "stats/pair_figures.h"

enum pair_kind {
	PAIR_SHORT, // runs only the start of the horizon
	PAIR_LONG,  // runs all of it
	PAIR_KINDS,
	PAIR_NONE = PAIR_KINDS,
};

struct sequence_goal {
	double threshold; // NAN to ask only how large the change is
	size_t cases;	  // in the whole matrix
	double budget_ns;
	size_t fewest_pairs; // to take before the budget may end it undecided; 3 if that is more
	bool has_short_pairs;
};

struct sequence {
	struct sequence_goal goal;
	double spent_ns; // the caller may add time that bought no pair

	struct interval change; // 0.021 is 2.1% more
	enum verdict verdict;
	struct interval start; // the change in the short pairs alone
	bool start_misleads;   // the long pairs disagree with it, so only they count

	GArray *figures[PAIR_KINDS]; // of struct pair_figures
	double cost_ns[PAIR_KINDS];  // of all the pairs of a kind
	int looks;
	double error; // the chance of it at each look
	double next_look_ns;
	bool is_over;
};

struct sequence sequence_begin(struct sequence_goal goal);
void sequence_cleanup(struct sequence *sequence);

// PAIR_NONE once there is no more to learn, or no more time.
enum pair_kind sequence_next(const struct sequence *sequence);
void sequence_add(struct sequence *sequence, enum pair_kind kind, struct pair_figures figures,
		  double cost_ns);

static inline size_t sequence_pairs(const struct sequence *sequence, enum pair_kind kind)
{
	return sequence->figures[kind]->len;
}

// Slower, faster, same or inconclusive.
enum verdict sequence_verdict(struct interval change, double threshold);
