// The runner's side of the library that counts and samples a program's calls of malloc.
#pragma once

#include "base/error.h"
#include "helpers/allocations/shared_counts.h"
#include "model/case.h"

// With this many for bytes, a share of them is within a point or so.
#define ALLOCATION_SAMPLES 5000

struct allocation_counter {
	char *folder;
	struct shared_counts *counts;
	struct allocation_log *log; // NULL unless it samples
};

// With `has_launcher`, the runner's child only starts the programs that count. Zero it first, and
// clean it up even after an error.
struct error *allocation_counter_open(struct allocation_counter *counter, bool has_launcher,
				      bool samples);
void allocation_counter_cleanup(struct allocation_counter *counter);

// Adds what loads the library to some "NAME=value" lines.
char **allocation_counter_settings(const struct allocation_counter *counter, enum runtime runtime,
				   char **settings);

// Why the program's allocations pass the counter by, or NULL.
const char *allocation_counter_doubt(const struct allocation_counter *counter);
// The same as an error for a profile. Accepts one that was not opened.
struct error *allocation_counter_check(const struct allocation_counter *counter);

// It will aim at that many samples for calls, and as many for bytes, if the totals come out as
// expected. Past those, which may be 0, it takes that many again each time that a total trebles.
void allocation_counter_expect(struct allocation_counter *counter, uint64_t samples, double calls,
			       double bytes);
void allocation_counter_switch(struct allocation_counter *counter, bool samples); // Needs no log.

// The sample after that one, or the first for NULL. NULL at the end.
const struct allocation_sample *allocation_counter_next(const struct allocation_counter *counter,
							const struct allocation_sample *sample);
