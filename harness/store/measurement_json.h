// One entry in the "cases" of a result.
#pragma once

#include "base/error.h"
#include "model/measurement.h"

#include <jansson.h>

// The caller owns the object, and may add keys to it.
json_t *measurement_to_json(const struct measurement *measurement);

// Only "operation" and "scenario" are required. A profile that names no event gets "unknown".
// The caller owns *out.
struct error *measurement_from_json(const json_t *object, struct measurement **out);

json_t *params_to_json(const struct param *params, size_t count);
// Appends to an array of struct param, and sorts it. The strings are interned.
struct error *params_from_json(const json_t *object, GArray *params);
