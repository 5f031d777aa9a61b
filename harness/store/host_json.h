// The "host" object of a result.
#pragma once

#include "base/error.h"
#include "model/host.h"

#include <jansson.h>

json_t *host_to_json(const struct host *host);
// What the object lacks is unknown.
struct error *host_from_json(const json_t *object, struct host *host);
