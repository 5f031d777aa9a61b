// Whether taking turns changes what a program does, as far as its pairs show.
#pragma once

#include "stats/pair_figures.h"

enum turn_fault {
	TURNS_ARE_SOUND,
	TURNS_FEED_A_TIMER,
	TURNS_HIDE_SLEEPS,
	TURNS_CHANGE_THE_RATIO,
	TURNS_SLOW_BOTH_SIDES,
	TURNS_ARE_UNSAFE, // for a reason that no figure shows
};

struct turn_check {
	enum turn_fault fault;
	enum pair_kind wants; // a pair that would settle a doubt, or PAIR_NONE
	double clock_bias;    // of a timer that was found; see struct pair_figures
	double change;	      // that the turns gave
	// The factor by which the pairs that ran alone suggest that the turns' ratio is off.
	double bias;
	// How many times as long both sides take in turns as alone, if that is notable; or else 1.
	double dilution;
};

// `change` is what the turns gave.
struct turn_check turn_check_of(struct pair_list pairs, double change, double threshold,
				bool is_suspect);
