// What a lane does for a case at a time. Each job runs both sides.
#pragma once

#include "base/text.h"
#include "bench/plan/foreign_code.h"
#include "bench/timing/timed_pair.h"

enum job_task {
	TASK_ANSWERS, // one iteration, for its answer and to see that a side runs its own code
	TASK_SETTLE,  // see pair_plan_settle
	TASK_PAIR,
	TASK_NONE,
};

struct side_answer {
	char digest[TEXT_DIGEST_DIGITS + 1]; // empty if it gives no answer, or is unsteady
	bool is_unsteady;
	double first_call_ns;
};

// An order, and then its results too. It is a line of the journal.
struct job {
	unsigned case_index;
	char input_digest[TEXT_DIGEST_DIGITS + 1];
	enum job_task task;
	enum metric metric; // of a pair
	struct pair_order order;
	uint64_t counted_iterations;
	bool needs_machine; // no other job may run meanwhile

	struct side_answer answers[SIDES];
	struct pair_plan plan; // as the job left it; its pointers mean nothing
	struct timed_pair pair;
	double counts[SIDES][METRIC_COUNT]; // NAN for any that it did not count
	char count_method[16];
	double relinking_ns;
	char one_layout[300]; // a clause, if it could not have the layout of its order
	// In place of all those, for the journal: why it failed, and whether another job ran beside
	// it.
	char failure[1024];
	bool had_company;
};

// What a job knows of its case.
struct job_context {
	const struct comparison_side *sides; // NULL if it is not of a comparison of two sides
	const struct foreign_code *foreign;  // or NULL
	struct launch *launches[SIDES];
	struct horizon_setting horizon;
	double longest_ns;	     // as for horizon_plan_of
	bool glances_at_allocations; // counts them once, if that is cheap
	bool only_counts;	     // allocations or bytes, which need no quiet machine
};

// For lanes_start, with a struct job_context and a struct job that has its case's plan. If its
// pair's processes stay, so does it.
struct error *job_run(void *context, void *job);

// Whether HEAD's first call is so much slower that it would show over a horizon of that length.
bool job_first_call_is_slower(const struct side_answer answers[SIDES], double horizon_ns,
			      double threshold);
