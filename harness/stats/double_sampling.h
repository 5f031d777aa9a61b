// The change over the horizon, from a few long pairs and many short ones. The short pairs show how
// much two processes differ by luck, and a long pair's own start shows how lucky that one was.
#pragma once

#include "stats/pair_figures.h"

// With three short pairs or more, and one long one or more.
struct double_sample {
	const struct pair_figures *shorts;
	size_t short_count;
	const struct pair_figures *longs;
	size_t long_count;
};

// Of the logarithm of the ratio; its bounds miss with a chance of `error`.
struct interval double_sampling_interval(struct double_sample sample, double error);

// Whether one more long pair would narrow it more than that many short ones.
bool double_sampling_prefers_long(struct double_sample sample, double short_pairs);
