// One case on its way through the gate: the jobs that it wants, and what they have found.
#pragma once

#include "bench/rounds/job.h"
#include "bench/worker/build_cache.h"
#include "stats/decision.h"

struct gate_goal {
	unsigned metrics;
	bool glances_at_allocations; // as in struct job_context
	double threshold;	     // NAN to ask only how large the change is
	uint64_t budget_ns;	     // 0 for a share of the pool
	struct horizon_setting horizon;
	enum schedule schedule;
	uint64_t layouts; // 0 for as many as there is time for
};

// It points into itself, so it must stay where it is.
struct gate_case {
	const char *name; // interned
	struct gate_goal goal;
	struct project *projects[SIDES]; // that build each side; HEAD's makes the input
	struct bench_case cases[SIDES];
	struct program programs[SIDES];
	struct job_context context; // has launches while the case is open
	void *owner;		    // the caller's own
	// Cases with the same one can run in the same processes. It is interned, or NULL.
	const char *family;
	GArray *timed; // of struct timed_pair: time's, one for one

	// The rest starts as zero.
	enum job_task next_task;
	bool needs_machine, is_retrying;
	unsigned running, running_pairs[METRIC_COUNT][PAIR_KINDS];

	bool has_answers;
	struct side_answer answers[SIDES];
	struct pair_plan plan;
	struct decision decisions[METRIC_COUNT]; // zero for a metric that has not begun
	struct repeats repeats[SIDES][METRIC_COUNT];
	const char *methods[METRIC_COUNT]; // of the counts
	// Whether its own code is linked ahead of time, and the most layouts that it can have.
	bool has_layouts;
	unsigned layouts;
	double relinking_ns;
	// Interned clauses, or NULL.
	const char *one_layout, *unsafe_turns, *failure_in_company, *failure_when_shared;
	struct error *failure; // of the plan's `at_fault`
};

// Each side runs its program on its scenario, with HEAD's `cpus` and both runtimes' settings. The
// caller then sets `projects`, and `context.sides` to have the answers checked.
struct gate_case *gate_case_new(const struct bench_case *const scenarios[SIDES],
				const struct program *const programs[SIDES], struct gate_goal goal);
void gate_case_free(struct gate_case *one); // Accepts NULL.
DEFINE_SCOPED(gate_case, gate_case_free)

// Forgets all that was measured, and has its framework's own runner time it. It must be closed, and
// have no job running.
void gate_case_hand_over(struct gate_case *one, const char *reason, const char *company);

// Builds it and makes its input, unless it is open already.
struct error *gate_case_open(struct gate_case *one, struct build_cache *builds);
void gate_case_close(struct gate_case *one, struct build_cache *builds);
// Of an open case; empty if it has no input. A framework's runner takes its company for one.
const char *gate_case_input_digest(const struct gate_case *one);

// The job that it could start now, and its claim to a lane. That is CLAIM_NONE if it has none.
struct wish {
	struct claim claim;
	enum metric metric;
	enum pair_kind kind;
	bool needs_machine;
	bool may_share; // the processes that another case of its family has left
};

struct wish gate_case_wish(const struct gate_case *one);
// Counts the job as running. The case must be open.
void gate_case_order(struct gate_case *one, struct wish wish, bool is_shared, struct job *job);
// Counts it as ended. Its results must then be taken in, by one of the next two.
void gate_case_note_end(struct gate_case *one, const struct job *job);
void gate_case_take(struct gate_case *one, const struct job *job, struct decision_pool *pool,
		    unsigned lanes);
// Takes the error. A job that failed beside another, or after another, is tried again alone.
void gate_case_fail(struct gate_case *one, const struct job *job, struct error *err,
		    bool had_company);

// Whether it wants no more jobs.
bool gate_case_is_done(const struct gate_case *one);
// Gives each metric the verdict that its pairs support.
void gate_case_end(struct gate_case *one);
// How many iterations each process counts.
uint64_t gate_case_counted_iterations(const struct gate_case *one, enum metric metric);
