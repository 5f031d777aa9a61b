// What a framework's own runner says of the cases that it ran. docs/architecture.md has the format.
#pragma once

#include "bench/worker/launch.h"
#include "bench/worker/protocol.h"

struct own_result {
	const char *name;	      // interned, as are the next two
	const char *skip, *failure;   // at most one, and then there are no figures
	double ns_per_op, iterations; // or NAN
};

// Gives a table from each interned name to its struct own_result, which the caller unrefs.
struct error *own_report_read(const char *path, GHashTable **results);

// Turns the batch of a launch's whole run into that of its case's loop. A skip or a failure is the
// error.
struct error *own_report_fill_batch(const struct launch *launch, struct batch *batch);

// A case and its company share the time.
double own_report_time_each(const struct launch *launch, double in_all_ns);
