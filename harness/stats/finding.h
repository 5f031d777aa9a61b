// What some pairs show: a change that is widened by every known bias, and its verdict.
#pragma once

#include "stats/paired_change.h"
#include "stats/turn_check.h"

// In thresholds: the most that the whole horizon may be in doubt, for its first block to stand in.
#define MOST_LATE_DOUBT 2.5

struct evidence {
	struct pair_list pairs;
	enum pair_kind kind; // of those that cover the horizon
	// Of the turns, and the pairs that it is from. Those are none if no side was stopped.
	struct turn_check check;
	struct pair_list checked;
	double threshold;
	double least_change; // in the cost's own unit: any less counts as none
};

struct finding {
	enum verdict verdict;
	struct interval change;
	double costs[SIDES], start_change; // as in struct paired_change
	double threshold;		   // raised to the least change
	struct interval plain;		   // before any bias
	bool is_biased; // a bias that more pairs cannot remove leaves it inconclusive
	// The short pairs' interval, if that is within the threshold and the long pairs agree with
	// it as far as they can tell; or else unknown.
	struct interval early;
	enum pair_kind wants; // the kind that would help most
	struct layout_spread layouts;
	bool is_held_by_layouts;
};

// Its bounds miss with a chance of `error`.
struct finding finding_of(struct evidence evidence, double error);

// Slower, faster, same or inconclusive.
enum verdict finding_verdict(struct interval change, double threshold);

// On the scale of logarithms.
double finding_half_width(struct interval change);
