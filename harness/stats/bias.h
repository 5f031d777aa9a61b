// The known biases that more pairs do not remove. Each widens an interval on its own side.
#pragma once

#include "stats/turn_check.h"

#define NOTABLE_LOAD 0.1

// Other programs' share of the pairs' CPUs; NAN if they were too brief to tell.
double bias_other_load(struct pair_list pairs);

// So that it holds the change on an idle machine. `kind` is that of the pairs which gave it.
struct interval bias_allow_for_load(struct interval change, struct pair_list pairs,
				    enum pair_kind kind, const struct turn_check *check);

// The part of the turns' bias that this allowance does not hold already: turns may differ from the
// pairs that ran alone, among `checked`, just because they wait differently for a busy CPU.
double bias_beyond_load(double bias, struct pair_list pairs, struct pair_list checked);

// So that it holds the change even if pauses cost nothing, or twice what was taken out for them.
struct interval bias_allow_for_pauses(struct interval change, struct pair_list pairs,
				      enum pair_kind kind);

// So that it also holds the changes that are `dilution` times as large.
struct interval bias_allow_for_dilution(struct interval change, double dilution);

// So that it also holds the changes whose ratio is `factor` times its own.
struct interval bias_widen(struct interval change, double factor);
