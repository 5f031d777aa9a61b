// What a gate can compare.
#pragma once

#include "base/quantity.h"

enum metric {
	METRIC_TIME,
	METRIC_INSTRUCTIONS,
	METRIC_ALLOCATIONS,
	METRIC_BYTES,
	METRIC_MEMORY, // the peak of a whole process, where the rest are per iteration
	METRIC_COUNT,
};

// A set of metrics is the sum of their bits.
#define METRIC_BIT(metric) (1U << (metric))

// As the command line and JSON spell them.
extern const char *const metric_names[METRIC_COUNT];
// "Time per iteration".
extern const char *const metric_titles[METRIC_COUNT];

struct quantity_text metric_text(enum metric metric, double figure);

// Any less counts as none. Where libraries happen to be mapped moves a process's resident memory by
// several hundred KiB.
static inline double metric_least_change(enum metric metric)
{
	return metric == METRIC_MEMORY ? 1 << 20 : 0;
}
