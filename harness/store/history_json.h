// The JSON shape of `history --json`.
#pragma once

#include "model/history.h"

#include <jansson.h>

// The caller owns the document.
json_t *history_to_json(const struct history *history);
