#include "model/metric.h"

const char *const metric_names[METRIC_COUNT] = {
	[METRIC_TIME] = "time",
	[METRIC_INSTRUCTIONS] = "instructions",
	[METRIC_ALLOCATIONS] = "allocations",
	[METRIC_BYTES] = "bytes",
	[METRIC_MEMORY] = "memory",
};

const char *const metric_titles[METRIC_COUNT] = {
	[METRIC_TIME] = "Time per iteration",
	[METRIC_INSTRUCTIONS] = "Instructions per iteration",
	[METRIC_ALLOCATIONS] = "Allocations per iteration",
	[METRIC_BYTES] = "Bytes per iteration",
	[METRIC_MEMORY] = "Peak memory",
};

struct quantity_text metric_text(enum metric metric, double figure)
{
	if (metric == METRIC_TIME)
		return quantity_duration(figure);
	return metric == METRIC_MEMORY ? quantity_size(figure) : quantity_number(figure);
}
