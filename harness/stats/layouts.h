// Where the linker puts a function can change its speed by several percent, in every process alike
// (Mytkowicz and others, ASPLOS 2009). So a suspect is measured on many layouts, each of which is
// one piece of evidence (Curtsinger and Berger, ASPLOS 2013).
#pragma once

#include "stats/pair_figures.h"

struct layout_spread {
	size_t count; // 0 if no pair was relinked
	size_t pairs;
	double variance;    // of the logarithms of their starts' ratios
	double noise;	    // the part of that which pairs of one layout show too, or NAN
	double least, most; // of their changes, by mean costs
};

// From the pairs that ran alone, or from the others.
struct layout_spread layout_spread_of(struct pair_list pairs, bool of_alone);

// Once there are enough relinked pairs, scales those of the builds' own layout to their level. The
// earlier ones then still show a cost that comes late or in few processes, but not their layout's.
void layouts_align_own(struct pair_figures *pairs, size_t count, bool by_alone);
