// Runs one side of a case, and adds the files that it uses to a trace.
#pragma once

#include "bench/passes/digest.h"
#include "bench/plan/open_trace.h"
#include "bench/timing/solo_run.h"

// As digest_add_run. A program that fails only while it is traced still gives its answer.
struct error *traced_run_answer(const struct launch *launch, struct answer *answer,
				struct open_trace *trace);

// As solo_run_process for a first process, over as many iterations as it would run untraced.
struct error *traced_run_horizon(struct solo_run *run, struct open_trace *trace);
