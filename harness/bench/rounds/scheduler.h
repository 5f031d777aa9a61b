// Gives the lanes to the cases: first to screen each, then to confirm the suspects, and then to
// decide the rest from one pool of time.
#pragma once

#include "bench/rounds/gate_case.h"
#include "bench/rounds/journal.h"
#include "bench/timing/lanes.h"
#include "probe/other_load.h"
#include "report/text/countdown.h"

// Set what comes before the gap, and zero the rest.
struct scheduler {
	struct gate_case *const *cases;
	unsigned count;
	size_t cases_in_all; // with those of other shards
	uint64_t jobs;	     // as for lanes_open
	struct build_cache *builds;
	struct journal *journal; // may be NULL
	// Told of each case as it ends, while it is still open. With none, a case stays open, and
	// no progress is shown.
	void (*on_done)(void *context, struct gate_case *one);
	void *context;
	bool awaits_second_opinion; // which the time left must then allow for

	struct decision_pool pool;
	struct lanes *lanes;
	bool *have_ended, is_machine_taken;
	unsigned ended;
	struct other_load_mark load;
	struct countdown countdown;
	uint64_t paused_at_ns; // when its last run ended
	double lanes_ns;       // that this run's pairs took, in every lane that they held
	// For each lane, a GArray of the indexes of the cases that may still follow in its
	// processes.
	GPtrArray *followers;
	GArray *unplayed; // of struct job: those of the journal that fitted no case
};

// Takes in what the journal has of an earlier run.
struct error *scheduler_begin(struct scheduler *scheduler);
void scheduler_cleanup(struct scheduler *scheduler);

// Runs jobs until no case has a claim of that rank or better. An error only if interrupted.
struct error *scheduler_run(struct scheduler *scheduler, enum claim_rank worst);
// Between runs: gate_case_hand_over, for a case that may have ended.
void scheduler_hand_over(struct scheduler *scheduler, unsigned index, const char *reason,
			 const char *company);
// Stops what is running, and ends every case with the pairs that it has.
void scheduler_end(struct scheduler *scheduler);

// All of that for the time of one case. Its failure is the error.
struct error *scheduler_run_one(struct gate_case *one, struct build_cache *builds);
