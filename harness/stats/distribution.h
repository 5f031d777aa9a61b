// Critical values. Each `tail` is the chance on one side, above 0 and below a half.
// GSL and R's mathlib have these too, but under the GPL.
#pragma once

#include <stddef.h>

// The value that a standard normal variable exceeds with that chance.
double distribution_normal(double tail);

// Likewise for Student's t, with one degree of freedom or more.
double distribution_student(double tail, size_t freedom);
