// The "host" object of a result.
#pragma once

#include "model/host.h"
#include "store/field.h"

extern const struct field_type field_host; // struct host

json_t *host_to_json(const struct host *host);
