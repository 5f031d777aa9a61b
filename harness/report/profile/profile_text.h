// A profile in words and tables.
#pragma once

#include "report/text/subject.h"

// perf.report.txt: a first screen that says where the time goes, the grade, then fuller tables.
void profile_text_write(GString *out, const struct subject *subject);

// For a terminal: about 20 lines of 100 columns at most.
void profile_text_summary(GString *out, const struct subject *subject);
