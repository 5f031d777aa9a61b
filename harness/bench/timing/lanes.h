// Runs jobs side by side, each in a copy of the runner that has a physical core of its own.
#pragma once

#include "base/error.h"

#include <stdint.h>

struct lanes;

// At most `jobs` lanes, or with 0 one for each core that the runner may use. Each job has a record
// of that size, in which it finds its task and leaves its result.
struct error *lanes_open(uint64_t jobs, size_t record_size, struct lanes **out);
void lanes_close(struct lanes *lanes); // Ends the jobs that are still running. Accepts NULL.

unsigned lanes_count(const struct lanes *lanes);
unsigned lanes_running(const struct lanes *lanes);

// Needs a free lane, and gives its number. Whatever else the job changes in memory is lost.
struct error *lanes_start(struct lanes *lanes, struct error *(*job)(void *context, void *record),
			  void *context, const void *record, unsigned *number);

// For a job that has more to give than its record. This ends it without an error, and waits for
// lanes_go_on. It gives the context of the next job, whose task is then in the same record; or
// NULL, and the job must return.
void *lanes_stay(void);
// Must follow the outcome of such a job. Its lane sees the memory as it was when it was started.
// With no context, the lane is taken until it has cleared up, and has no further outcome.
void lanes_go_on(struct lanes *lanes, unsigned number, void *context, const void *record);

struct lane_outcome {
	const void *record;  // valid until the next start; NULL if no job has ended
	struct error *error; // the job's own, for the caller to free
	bool had_company;    // another job ran meanwhile
	bool stays;
	unsigned number;
};

// Waits for a job to end, or for the deadline. An error only if interrupted.
struct error *lanes_wait(struct lanes *lanes, uint64_t deadline_ns, struct lane_outcome *outcome);
