// What the user asked of `record`.
#pragma once

#include "live/target/session.h"
#include "probe/sampler.h"

#define RECORD_FREQUENCY_HZ 499

struct record_request {
	struct session_request common;
	uint64_t duration_ns; // 0 for no limit
	struct sampler_spec spec;
};
