// Sentences on a benchmark's own counters. They hold users' text.
#pragma once

#include "model/comparison.h"

// Adds nothing if there are none.
void reported_text_values(GString *out, const struct reported *reported);

// A line for each one that changed.
void reported_text_changes(GString *out, const struct case_change *change);
