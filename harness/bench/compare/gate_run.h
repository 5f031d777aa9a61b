// Takes the cases that both sides declare through the gate's stages: screen, decide, confirm and
// explain.
#pragma once

#include "bench/compare/compare_request.h"
#include "bench/plan/match.h"
#include "bench/worker/build_cache.h"

// `changes` has the row of each struct match, with its threshold. Every one gets a verdict, even
// after an interrupt. `cases_in_all` includes those of other shards. `unlisted` is as in struct
// second_opinion; with NULL, there is no second opinion. The caller closes what is added to
// `journals`, once the whole comparison is over.
struct error *gate_run(const struct compare_request *request, const struct comparison *comparison,
		       struct build_cache *builds, const GPtrArray *matches,
		       const GPtrArray *changes, size_t cases_in_all, GPtrArray *unlisted,
		       GPtrArray *journals);
