// Gets the cases of a matrix ready to run: each program is built once, and each input made once.
#pragma once

#include "model/measurement.h"
#include "plan/project.h"
#include "run/launch.h"

struct workshop;

struct error *workshop_open(const struct settings *settings, struct workshop **out);
void workshop_close(struct workshop *workshop); // Accepts NULL.
DEFINE_SCOPED(workshop, workshop_close)

// Builds the case's program, which is of `builder`, and gives a launch with the input of
// `declarer`. A build that has failed fails again at once. The workshop owns the input.
struct error *workshop_launch(struct workshop *workshop, struct project *builder,
			      struct project *declarer, const struct bench_case *bench_case,
			      struct launch **out);

// NULL for a case that has none.
struct error *workshop_input(struct workshop *workshop, struct project *declarer,
			     const struct bench_case *bench_case, const struct input **input);

// Removes the inputs made so far. No launch may still be in use.
void workshop_clear_inputs(struct workshop *workshop);

// Notes a launch's input in its measurement.
void workshop_describe(const struct launch *launch, struct measurement *measurement);

// The interned text of why a case failed. Frees the error.
const char *workshop_failure_text(struct error *err);
