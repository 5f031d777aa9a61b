// A running worker. After an error, it can only be closed.
#pragma once

#include "bench/worker/compilers.h"
#include "bench/worker/launch.h"
#include "bench/worker/protocol.h"
#include "probe/probe_target.h"

#include <sched.h>

struct worker;

struct worker_options {
	const cpu_set_t *cpus; // NULL for any
	struct draw draw;
	bool wants_result;
	bool stays; // its process lives on when it has finished; see worker_can_stay
	// A finished worker that stayed. This one takes over its process and its CPUs. It must be
	// of the same launch_family, and is left to be closed.
	struct worker *follows;
	uint64_t timeout_ns; // if it is not 0, and shorter than the launch's
};

// Returns once the operation has set up and reached its loop. The launch must outlive the worker.
struct error *worker_start(const struct launch *launch, struct worker_options options,
			   struct worker **out);

// The two halves of that, so that several workers can set up at once.
struct error *worker_begin(const struct launch *launch, struct worker_options options,
			   struct worker **out);
struct error *worker_await_ready(struct worker *worker);

// From now on, its CPU time and memory include those of the processes that it has running.
void worker_find_helpers(struct worker *worker);

// Runs one batch, which may be empty. It counts as hung once it has taken the launch's timeout
// plus ten times what the last batch predicts. The pump, if any, is run meanwhile. A managed
// worker that leaves `compiled` out gets it from the growth of its perf map, and any worker that
// leaves out its CPU time gets it from the kernel. The cost of pauses is taken out, and so is the
// CPU time of a runtime's compiler threads. The iterations are rounded by worker_batch_size; a
// framework's own runner chooses them itself.
struct error *worker_run(struct worker *worker, uint64_t iterations, const struct pump *pump,
			 struct batch *batch);

// Lets its later batches leave out their heap figures. Go stops all its threads to read those,
// which disturbs a short batch.
void worker_skip_heap(struct worker *worker);

// Whether its loop has had untimed work. Only such a worker knows the next two orders.
bool worker_has_untimed(const struct worker *worker);
bool worker_wants_traces(const struct worker *worker); // To know which batches are sampled.
// A batch of that many pauses, and nothing else.
struct error *worker_run_pauses(struct worker *worker, uint64_t pauses, const struct pump *pump,
				struct batch *batch);
// The struct stretch of each later batch are added to the array, of which it keeps a reference.
void worker_trace(struct worker *worker, GArray *stretches);

// Stops it, with its threads and children, until the next batch or its finish. That one fails if it
// did not stop within its timeout.
void worker_suspend(struct worker *worker);

// Ends the loop, and waits while the operation checks its answer and the process exits.
struct error *worker_finish(struct worker *worker);
// Whether it said that its process can stay, and run another case.
bool worker_can_stay(const struct worker *worker);
// Lets a process that stayed clear up and exit.
struct error *worker_dismiss(struct worker *worker);

// Moves into a folder the perf map and JIT dump of its process, or of one that it started.
struct error *worker_keep_maps(const struct worker *worker, pid_t pid, const char *folder);

// Kills it if it is still running, and removes the perf maps that it left. Accepts NULL.
void worker_close(struct worker *worker);
DEFINE_SCOPED(worker, worker_close)

struct probe_target worker_target(const struct worker *worker);
// The thread that runs its loop, or else its first. Ask between batches.
pid_t worker_loop_thread(const struct worker *worker);
const struct launch *worker_launch(const struct worker *worker);
uint64_t worker_setup_ns(const struct worker *worker);
// The nearest number of iterations that it can run, for a worker that runs several at a time.
uint64_t worker_batch_size(const struct worker *worker, uint64_t wanted);
struct processed worker_processed(const struct worker *worker); // Known once it has finished.
// The peak of its memory up to the end of its loop, or NAN. Known once it has finished.
double worker_peak_rss_bytes(const struct worker *worker);
double worker_read_peak_rss_bytes(const struct worker *worker); // the peak so far

const struct compilers *worker_read_compilers(struct worker *worker);

// All the CPU time that its threads and children have used or waited for so far.
double worker_wanted_cpu_ns(const struct worker *worker);

// Whether the operation gave an answer, wanted or not. Known once it has finished.
bool worker_has_result(const struct worker *worker);
// The interned digest of the answer, or NULL if there was none or it was not wanted.
const char *worker_result_digest(const struct worker *worker);
