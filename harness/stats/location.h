// Where some finite figures are centred, and how far they spread.
#pragma once

#include "model/measurement.h"

#define LOCATION_ERROR 0.05 // the chance that a struct interval misses the truth

// The Hodges-Lehmann estimate, with bounds that miss the centre with a chance of `error`: the
// signed-rank interval, or Student's where the figures are too few for ranks to reach that level.
// Bounds are NAN with fewer than three figures, or an `error` of 0. All is NAN with no figure, or
// one that is not finite.
struct interval location_interval(const double *figures, size_t count, double error);

double location_median(const double *figures, size_t count);   // of one figure or more
double location_variance(const double *figures, size_t count); // of two or more
// The same, with wild figures pulled in to a few deviations from the median.
double location_clipped_variance(const double *figures, size_t count);
