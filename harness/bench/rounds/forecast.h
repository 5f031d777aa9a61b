// Estimates the work that a comparison still has before it, for the time left that it shows. The
// cases that have not come so far are expected to be like those that have.
#pragma once

#include "bench/rounds/gate_case.h"

struct forecast {
	double lanes_ns;	  // of pairs, in every lane that they will hold
	double second_opinion_ns; // if one is to follow
};

// Both figures are NAN until some case has come to its pairs.
struct forecast forecast_make(struct gate_case *const *cases, unsigned count,
			      const struct decision_pool *pool, unsigned lanes);
