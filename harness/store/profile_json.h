// A profile as JSON, for pages and saved comparisons. "texts" lists its strings; each table is one
// string of numbers, row after row, so that an indented document stays short:
//
//   functions  name, module, unnamed
//   frames     function, file + 1 or 0, line, inlined
//   nodes      parent, frame; the root, node 0, is left out
//   threads    pid, tid, name
//   tallies    thread, node, samples, weight
#pragma once

#include "base/error.h"
#include "model/profile.h"

#include <jansson.h>

json_t *profile_to_json(const struct profile *profile);

// The same with calls alone: no line numbers, and one thread. `names`, unless NULL, has another
// name for each function.
json_t *profile_calls_to_json(const struct profile *profile, const char *const *names);

// The caller owns *out.
struct error *profile_from_json(const json_t *object, struct profile **out);
