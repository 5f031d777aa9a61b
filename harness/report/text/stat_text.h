// perf.stat.txt: the counters of the measured iterations.
#pragma once

#include "model/measurement.h"

void stat_text_write(GString *out, const struct measurement *measurement);

// The chief figures on one line, with no newline; "" if none was measured. The caller frees it.
char *stat_text_brief(const struct measurement *measurement);
