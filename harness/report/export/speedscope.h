// speedscope.json: a sampled profile for each thread, the busiest first.
#pragma once

#include "report/text/subject.h"

// Stacks come in no order of time. Weights are ns on a clock, and otherwise events.
void speedscope_write(GString *out, const struct subject *subject);
