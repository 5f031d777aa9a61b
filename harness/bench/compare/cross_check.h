// Gets a second opinion on the cases that have been screened, and acts on it.
#pragma once

#include "bench/compare/compare_request.h"
#include "bench/compare/compared_case.h"
#include "bench/rounds/scheduler.h"

// `cases` are the scheduler's. One that is handed over to its framework starts again. `unlisted` is
// as in struct second_opinion.
void cross_check_run(const struct compare_request *request, struct scheduler *scheduler,
		     struct compared_case *cases, GPtrArray *unlisted);

// Hands over the cases whose loops have been skipped since then, as one near a limit may be.
void cross_check_late_skips(struct scheduler *scheduler, struct compared_case *cases);
