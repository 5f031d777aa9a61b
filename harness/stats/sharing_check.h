// Whether a case is the same program after other cases as in processes of its own, as far as its
// pairs show.
#pragma once

#include "stats/pair_figures.h"

enum sharing_check {
	SHARING_IS_SOUND,
	SHARING_IS_IN_DOUBT, // one more pair of its own would help
	SHARING_MISLEADS,
};

// `kind` is that of the pairs which cover the horizon. It looks for a regression that shared pairs
// hide, or with `either_way` for any gap between the two changes.
enum sharing_check sharing_check_of(struct pair_list pairs, enum pair_kind kind, double threshold,
				    bool either_way);
