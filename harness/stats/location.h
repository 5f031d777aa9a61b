// Where some finite figures are centred, and how far they spread.
#pragma once

#include <stddef.h>

// Of one figure or more. Equal figures give exactly their own value.
double location_median(const double *figures, size_t count);
double location_mean(const double *figures, size_t count);

double location_variance(const double *figures, size_t count); // of two or more
