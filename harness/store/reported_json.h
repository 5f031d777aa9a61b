// A benchmark's own counters in JSON.
#pragma once

#include "model/reported.h"
#include "store/field.h"

// Each for a struct reported. The first has the values of its first run, and is never read back.
extern const struct field_type field_reported, field_reported_runs;

// Keeps the numbers and the short texts of an object, masked and printable. Accepts anything.
const struct reported_value *reported_values_from_json(const json_t *object);
