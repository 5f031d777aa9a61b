// Shares of a profile that its tables do not add up. Each is a sentence's part to free, or NULL.
#pragma once

#include "report/text/subject.h"

// "12.0% on the CPU, 87.5% waiting, 0.5% preempted", for a wall profile: of the loop's
// thread, if it has one.
char *breakdown_of_states(const struct subject *subject);
// "12.0% collecting garbage, 8.1% allocating", for a managed runtime.
char *breakdown_of_heap_work(const struct profile *profile);
// That much of the profile is in generated code with no lines, and why.
char *breakdown_of_missing_lines(const struct subject *subject);
// "32 bytes per iteration", for a native program's allocations.
char *breakdown_of_unfreed(const struct sampling *sampling);
