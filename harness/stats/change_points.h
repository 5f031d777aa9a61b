// The steps in a series of figures.
#pragma once

#include "model/history.h"

// Appends to `steps` each struct step that noise cannot explain, allowing for `cases` series being
// searched, and that exceeds the threshold. Figures are 0 or more, and NAN for a gap. A level
// needs two figures, so one that stands alone is no step, even if it is the last.
void change_points_find(const double *figures, size_t count, size_t cases, double threshold,
			GArray *steps);

// The step that the last figure would be if another confirmed it. Its `to` is 0 if it is none.
// `steps` are those that were found.
struct step change_points_unconfirmed(const double *figures, size_t count, double threshold,
				      const GArray *steps);
