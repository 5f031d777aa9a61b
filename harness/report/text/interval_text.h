// Estimates and their bounds as text. Bounds are rounded outward, and what is unknown is "-".
#pragma once

#include "base/quantity.h"
#include "model/measurement.h"

struct interval_text {
	struct quantity_text value, bounds;
};

// The fewest decimals of a percentage, `fewest` or more, that show two digits of this share.
int interval_text_decimals(double share, int fewest);

struct interval_text interval_text_change(struct interval change,
					  int decimals); // +4.1% [+3.8, +4.4]
// Without its direction: -0.041 gives 4.1% [3.8, 4.4].
struct interval_text interval_text_size(struct interval change, int decimals);
struct interval_text interval_text_ratio(struct interval ratio); // 1.25x [1.22, 1.27]

// "±1.2%": as far as the further bound lies.
struct quantity_text interval_text_margin(struct interval level);

struct quantity_text interval_text_limit(double share);	    // 3.1%, rounded up
struct quantity_text interval_text_threshold(double share); // 2%, 0.05%
