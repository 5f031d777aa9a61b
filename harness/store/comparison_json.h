// A comparison in the shape of a result: HEAD's keys, and BASE's under "base".
#pragma once

#include "model/comparison.h"

#include <jansson.h>

// The caller owns the document. It holds no profiles.
json_t *comparison_to_json(const struct comparison *comparison);

// The same with the stacks of each case that has them, which comparison_from_json reads back.
json_t *comparison_to_saved_json(const struct comparison *comparison);

// Whether a document is a comparison, rather than a plain result.
bool comparison_is_json(const json_t *document);

// The error names no file. The caller owns *out.
struct error *comparison_from_json(const json_t *document, struct comparison **out);

json_t *comparison_culprits_to_json(const struct case_change *change);
json_t *comparison_listing_to_json(const struct case_change *change);
