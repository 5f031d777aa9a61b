// A series of figures as a row of bars.
#pragma once

#include <stddef.h>

// A bar for each figure, or for the median of several if they exceed `columns`, and a dot for NAN.
// The full height is at least a tenth of the highest bar, so that quiet noise looks flat.
// The caller frees it.
char *sparkline_new(const double *figures, size_t count, size_t columns);
