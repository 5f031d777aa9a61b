// Two workers that take turns: while one runs, the other is stopped.
#pragma once

#include "bench/worker/warm_up.h"
#include "model/comparison.h"

// How the pairs of one case are run. The first pair fills in all but the launches.
struct pairing {
	const struct launch *launches[SIDES];
	enum side at_fault; // the side that was last spoken to, and so the cause of any error

	bool is_settled;
	cpu_set_t cpus;
	bool is_alone_on_one_cpu; // as batch_time_ns means it
	double ns_per_op[SIDES];  // roughly
	uint64_t run_size;	  // of a command that takes {iterations}
	GPtrArray *own_files;	  // see fresh_pages_files
	const char *stuck_pages;  // why the code could not be given other pages, or NULL
};

void pairing_cleanup(struct pairing *pairing);

struct pair {
	struct pairing *pairing;
	struct worker *workers[SIDES];
	struct pace paces[SIDES]; // zero for a pair that needed only a short warm-up
};

// Whether a side is a managed worker, so that every pair needs a long warm-up.
bool pairing_warms_slowly(const struct pairing *pairing);

// Starts both, in random order, and warms them up. `SCOPED(pair) struct pair pair = { 0 };`
struct error *pair_open(struct pairing *pairing, struct pair *pair);
void pair_cleanup(struct pair *pair);

// The iterations of a turn of about that length on each side. They are equal unless one side is
// much the slower, so that a cost paid every so often falls alike on both.
void pair_turn_sizes(const struct pairing *pairing, double turn_ns, uint64_t sizes[SIDES]);

struct error *pair_turn(struct pair *pair, enum side side, uint64_t iterations,
			const struct pump *pump, struct batch *batch);

// Lets both check their answers.
struct error *pair_finish(struct pair *pair);

static inline enum side side_at_random(void)
{
	return g_random_boolean() ? HEAD : BASE;
}
