// What a framework's own runner says of the cases that it ran. docs/architecture.md has the format.
#pragma once

#include "bench/worker/launch.h"
#include "bench/worker/protocol.h"
#include "model/reported.h"

struct own_result {
	const char *name;	      // interned, as are the next two
	const char *skip, *failure;   // at most one, and then there are no figures
	double ns_per_op, iterations; // or NAN
	struct reported_run reported; // `values` is NULL if there are no figures
};

// Gives a table from each interned name to its struct own_result, which the caller unrefs.
struct error *own_report_read(const char *path, GHashTable **results);

// Turns the batch of a launch's whole run into that of its case's loop. A skip or a failure is the
// error.
struct error *own_report_fill_batch(const struct launch *launch, struct batch *batch);

// The file in which its adapter may say when the benchmark ran. The caller frees it.
char *own_report_span_path(const struct launch *launch);
// Appends that stretch of the last run, if there is one.
void own_report_add_span(const struct launch *launch, GArray *stretches);

// A case and its company share the time.
double own_report_time_each(const struct launch *launch, double in_all_ns);
